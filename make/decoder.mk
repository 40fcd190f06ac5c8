DECODER := $(BUILD)/decode
TEST_NEEDS += $(DECODER)

.PHONY: decoder
decoder: $(DECODER) ## the second decoder, from spec/decoder

# Without the library's include path, so that it cannot come to depend on it.
$(DECODER): spec/decoder/decode.c
	@mkdir -p $(@D)
	$(LINK) -std=c11 $(WARNINGS) $(CPPFLAGS) $< $(LIBRARY_LIBS) -o $@
