PACKAGES_demo += duktape-dev

$(BUILD)/demo/script: bench/workloads/script.c $(BUILD)/bench/duktape.o
	@mkdir -p $(@D)
	$(CC) $(INSTRUMENTED) $^ -lm -o $@

.PHONY: demo
demo: all $(BUILD)/demo/script ## trace a real program, kill it, and rescue the run
	examples/demo.sh $(BUILD)
