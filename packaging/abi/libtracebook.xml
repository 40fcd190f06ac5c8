<abi-corpus version='2.1' soname='libtracebook.so.1'>
  <elf-function-symbols>
    <elf-symbol name='tb_amend' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_amend_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_amend_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_attach' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_check' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_counter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_define' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_define_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_depth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_enter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_enter_frame' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_event_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_exit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_field_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_file_path' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_file_report' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_inspect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_instant' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_intern' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_kind_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_lookup' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_lookup_next' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_lookup_property' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_lookup_stream' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_name_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_nanoseconds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_now' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_extent' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_next' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_next_batch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_reader_open_spans' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_repair' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_report_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_resolve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_sample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_section_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_set_property' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_stream_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_stream_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_stream_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_stream_open_with' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_sync' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_ticks' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_type_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_unwind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_write_frame' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_writer_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_writer_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_writer_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='tb_writer_path' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libtrace/base/error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='tb_version' mangled-name='tb_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_version'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/base/os_clock.c' language='LANG_C11'>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <function-decl name='tb_now' mangled-name='tb_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_now'>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='tb_ticks' mangled-name='tb_ticks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_ticks'>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/format/definition.c' language='LANG_C11'>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <function-decl name='tb_section_name' mangled-name='tb_section_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_section_name'>
      <parameter type-id='8f92235e' name='section'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/format/kind.c' language='LANG_C11'>
    <function-decl name='tb_kind_name' mangled-name='tb_kind_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_kind_name'>
      <parameter type-id='8f92235e' name='kind'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/fsck/amend.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8128' id='e1cbc54f'>
      <subrange length='1016' type-id='f0981eeb' id='f2832727'/>
    </array-type-def>
    <enum-decl name='tb_field_type' id='4934ce9a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TB_UNSIGNED' value='1'/>
      <enumerator name='TB_SIGNED' value='2'/>
      <enumerator name='TB_FLOAT' value='3'/>
      <enumerator name='TB_NAME' value='4'/>
      <enumerator name='TB_ADDRESS' value='5'/>
      <enumerator name='TB_TEXT' value='6'/>
      <enumerator name='TB_BYTES' value='7'/>
      <enumerator name='TB_STACK' value='8'/>
    </enum-decl>
    <enum-decl name='tb_section' id='aea2081a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TB_SECTION_HEADER' value='1'/>
      <enumerator name='TB_SECTION_PROPERTIES' value='2'/>
      <enumerator name='TB_SECTION_STRINGS' value='3'/>
      <enumerator name='TB_SECTION_SCHEMAS' value='4'/>
      <enumerator name='TB_SECTION_PROCESSES' value='5'/>
      <enumerator name='TB_SECTION_STREAMS' value='6'/>
      <enumerator name='TB_SECTION_ENDS' value='7'/>
      <enumerator name='TB_SECTION_CLOCKS' value='8'/>
      <enumerator name='TB_SECTION_MODULES' value='9'/>
      <enumerator name='TB_SECTION_LOCATIONS' value='10'/>
      <enumerator name='TB_SECTION_SYMBOLS' value='11'/>
      <enumerator name='TB_SECTION_ATTACHMENTS' value='12'/>
      <enumerator name='TB_SECTION_EVENTS' value='32'/>
      <enumerator name='TB_SECTION_INDEX' value='33'/>
      <enumerator name='TB_SECTION_FOOTER' value='34'/>
    </enum-decl>
    <enum-decl name='tb_status' id='8ef60669'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TB_OK' value='0'/>
      <enumerator name='TB_DROPPED' value='1'/>
      <enumerator name='TB_INVALID' value='2'/>
      <enumerator name='TB_SYSTEM' value='3'/>
      <enumerator name='TB_MEMORY' value='4'/>
      <enumerator name='TB_LOST' value='5'/>
      <enumerator name='TB_FOREIGN' value='6'/>
      <enumerator name='TB_NEWER' value='7'/>
      <enumerator name='TB_LOCKED' value='8'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='tb_attachment' size-in-bits='384' is-struct='yes' visibility='default' id='e1ee22e9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='first' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='total_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='data' type-id='927b3f66' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_bytes' size-in-bits='128' is-struct='yes' visibility='default' id='43d5208f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_clock_pair' size-in-bits='192' is-struct='yes' visibility='default' id='2744679f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='clock' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ticks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nanoseconds' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_definition' size-in-bits='1152' is-struct='yes' visibility='default' id='c7133af5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='section' type-id='cd067d06' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='extensions' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='' type-id='ac5ab595' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_end_definition' size-in-bits='128' is-struct='yes' visibility='default' id='e801dc8b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='stream' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='events' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_error' size-in-bits='8192' is-struct='yes' visibility='default' id='b55ae2da'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='2e6fb085' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='system_error' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='message' type-id='e1cbc54f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_field' size-in-bits='128' is-struct='yes' visibility='default' id='50921470'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='06855126' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_header' size-in-bits='448' is-struct='yes' visibility='default' id='d249b6d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='required_features' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='optional_features' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='boot_id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pid' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='wall_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_location' size-in-bits='256' is-struct='yes' visibility='default' id='20daf68b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='inlined_into' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_module' size-in-bits='512' is-struct='yes' visibility='default' id='131388a4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='process' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='file_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='build_id' type-id='927b3f66' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_process' size-in-bits='256' is-struct='yes' visibility='default' id='56145ec1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='parent' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fork_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_property' size-in-bits='192' is-struct='yes' visibility='default' id='a4fcd17d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='process' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='stream' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='key' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_schema' size-in-bits='192' is-struct='yes' visibility='default' id='1ec14d07'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='field_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fields' type-id='83bc6b95' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_stream_definition' size-in-bits='256' is-struct='yes' visibility='default' id='97948ed4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='process' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='clock' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='thread' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_symbol' size-in-bits='192' is-struct='yes' visibility='default' id='b7e006a8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='module' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='location' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='tb_amender' type-id='fbe34948' id='2030a5f1'/>
    <typedef-decl name='tb_attachment' type-id='e1ee22e9' id='0965a93e'/>
    <typedef-decl name='tb_bytes' type-id='43d5208f' id='927b3f66'/>
    <typedef-decl name='tb_clock_pair' type-id='2744679f' id='c915e2ec'/>
    <typedef-decl name='tb_definition' type-id='c7133af5' id='919973ee'/>
    <typedef-decl name='tb_end_definition' type-id='e801dc8b' id='78af8c88'/>
    <typedef-decl name='tb_error' type-id='b55ae2da' id='11d3075b'/>
    <typedef-decl name='tb_field' type-id='50921470' id='95cc3a0d'/>
    <typedef-decl name='tb_field_type' type-id='4934ce9a' id='06855126'/>
    <typedef-decl name='tb_header' type-id='d249b6d9' id='8f57afa2'/>
    <typedef-decl name='tb_location' type-id='20daf68b' id='3b718544'/>
    <typedef-decl name='tb_module' type-id='131388a4' id='1774a11f'/>
    <typedef-decl name='tb_process' type-id='56145ec1' id='40ba2f88'/>
    <typedef-decl name='tb_property' type-id='a4fcd17d' id='4146f73a'/>
    <typedef-decl name='tb_schema' type-id='1ec14d07' id='81c7ae84'/>
    <typedef-decl name='tb_section' type-id='aea2081a' id='cd067d06'/>
    <typedef-decl name='tb_status' type-id='8ef60669' id='2e6fb085'/>
    <typedef-decl name='tb_stream_definition' type-id='97948ed4' id='bb8291f5'/>
    <typedef-decl name='tb_symbol' type-id='b7e006a8' id='3f806cc3'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='1024' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='header' type-id='8f57afa2' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='property' type-id='4146f73a' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='string' type-id='927b3f66' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='schema' type-id='81c7ae84' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='process' type-id='40ba2f88' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='stream' type-id='bb8291f5' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='end' type-id='78af8c88' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='clock' type-id='c915e2ec' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='module' type-id='1774a11f' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='location' type-id='3b718544' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='symbol' type-id='3f806cc3' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='attachment' type-id='0965a93e' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='reserved' type-id='b316cf0d' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='919973ee' const='yes' id='1f6fc13e'/>
    <pointer-type-def type-id='1f6fc13e' size-in-bits='64' id='90ecf27c'/>
    <qualified-type-def type-id='95cc3a0d' const='yes' id='3774b71d'/>
    <pointer-type-def type-id='3774b71d' size-in-bits='64' id='83bc6b95'/>
    <pointer-type-def type-id='2030a5f1' size-in-bits='64' id='64997d2e'/>
    <pointer-type-def type-id='11d3075b' size-in-bits='64' id='db4c5888'/>
    <class-decl name='tb_amender' is-struct='yes' visibility='default' is-declaration-only='yes' id='fbe34948'/>
    <function-decl name='tb_amend_open' mangled-name='tb_amend_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_amend_open'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='64997d2e'/>
    </function-decl>
    <function-decl name='tb_amend' mangled-name='tb_amend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_amend'>
      <parameter type-id='64997d2e' name='amender'/>
      <parameter type-id='90ecf27c' name='definition'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='tb_amend_close' mangled-name='tb_amend_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_amend_close'>
      <parameter type-id='64997d2e' name='amender'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/fsck/check.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <enum-decl name='tb_verdict' id='e5d7dbd8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TB_CLEAN' value='0'/>
      <enumerator name='TB_LIVE' value='1'/>
      <enumerator name='TB_INTERRUPTED' value='2'/>
      <enumerator name='TB_DAMAGED' value='3'/>
      <enumerator name='TB_UNSUPPORTED' value='4'/>
    </enum-decl>
    <class-decl name='tb_check_options' size-in-bits='576' is-struct='yes' visibility='default' id='8e9adcd9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='memory' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='more_paths' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='output' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='on_problem' type-id='5b7c198b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='on_file' type-id='5c8d070f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='on_progress' type-id='8052541e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_problem' size-in-bits='768' is-struct='yes' visibility='default' id='27490b4b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rule' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='status' type-id='2e6fb085' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='repaired' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='stream' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='first' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='remedy' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_report' size-in-bits='1408' is-struct='yes' visibility='default' id='b6c8df5e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='file_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='files' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='streams' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='events' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='lost_events' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='dropped_events' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='journal_events' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='tail_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='verdict' type-id='00c17d94' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='failure' type-id='2e6fb085' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='end_proved' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='840'>
        <var-decl name='unrepaired_loss' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='848'>
        <var-decl name='repaired' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='856'>
        <var-decl name='is_spare_copy' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='reserved' type-id='c5d13f42' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='tb_check_options' type-id='8e9adcd9' id='88d592f0'/>
    <typedef-decl name='tb_file' type-id='4735fa7a' id='0e0ff42d'/>
    <typedef-decl name='tb_problem' type-id='27490b4b' id='7c3d08d2'/>
    <typedef-decl name='tb_report' type-id='b6c8df5e' id='7d94af2d'/>
    <typedef-decl name='tb_verdict' type-id='e5d7dbd8' id='00c17d94'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='512' id='c5d13f42'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='88d592f0' const='yes' id='c78d5bc0'/>
    <pointer-type-def type-id='c78d5bc0' size-in-bits='64' id='0d87b15e'/>
    <qualified-type-def type-id='7c3d08d2' const='yes' id='7dec95e2'/>
    <pointer-type-def type-id='7dec95e2' size-in-bits='64' id='036fc9d8'/>
    <qualified-type-def type-id='7d94af2d' const='yes' id='6f582bdd'/>
    <pointer-type-def type-id='6f582bdd' size-in-bits='64' id='3ecd35d5'/>
    <pointer-type-def type-id='0e0ff42d' size-in-bits='64' id='8a2b85c8'/>
    <pointer-type-def type-id='7d94af2d' size-in-bits='64' id='5e98e0e4'/>
    <pointer-type-def type-id='47c837ff' size-in-bits='64' id='5b7c198b'/>
    <pointer-type-def type-id='dfe2647b' size-in-bits='64' id='5c8d070f'/>
    <pointer-type-def type-id='7c5064e4' size-in-bits='64' id='8052541e'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='tb_report_add' mangled-name='tb_report_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_report_add'>
      <parameter type-id='5e98e0e4' name='sum'/>
      <parameter type-id='3ecd35d5' name='own'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='tb_check' mangled-name='tb_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_check'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='0d87b15e' name='given'/>
      <parameter type-id='5e98e0e4' name='sum'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <class-decl name='tb_file' is-struct='yes' visibility='default' is-declaration-only='yes' id='4735fa7a'/>
    <function-type size-in-bits='64' id='47c837ff'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='036fc9d8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='dfe2647b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3ecd35d5'/>
      <parameter type-id='8a2b85c8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7c5064e4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/fsck/repair.c' language='LANG_C11'>
    <function-decl name='tb_repair' mangled-name='tb_repair' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_repair'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='0d87b15e' name='given'/>
      <parameter type-id='5e98e0e4' name='sum'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/read/inspect.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='tb_stack' size-in-bits='128' is-struct='yes' visibility='default' id='ce588fb4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='frames' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='tb_row_callback' type-id='274c72a7' id='2b3dfcc5'/>
    <typedef-decl name='tb_stack' type-id='ce588fb4' id='d06a47c5'/>
    <typedef-decl name='tb_value' type-id='ca29d140' id='1da857d0'/>
    <union-decl name='tb_value' size-in-bits='128' visibility='default' id='ca29d140'>
      <data-member access='public'>
        <var-decl name='u' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='i' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='f' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='bytes' type-id='927b3f66' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='stack' type-id='d06a47c5' visibility='default'/>
      </data-member>
    </union-decl>
    <qualified-type-def type-id='1da857d0' const='yes' id='467cbe60'/>
    <pointer-type-def type-id='467cbe60' size-in-bits='64' id='405f8e7e'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='2b3dfcc5' size-in-bits='64' id='9d1a013c'/>
    <function-decl name='tb_inspect' mangled-name='tb_inspect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_inspect'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='8f92235e' name='section'/>
      <parameter type-id='9d1a013c' name='deliver'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-type size-in-bits='64' id='274c72a7'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='83bc6b95'/>
      <parameter type-id='405f8e7e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/read/lookup.c' language='LANG_C11'>
    <class-decl name='tb_event' size-in-bits='640' is-struct='yes' visibility='default' id='5a2420a4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='number' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stream' type-id='376174f1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='site' type-id='4b7e56d8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='values' type-id='405f8e7e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='entered' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_site' size-in-bits='256' is-struct='yes' visibility='default' id='56ad2ef7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='frame' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='field_types' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='e85f4e38' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='type' type-id='5797a9cb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='field_count' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_stream_info' size-in-bits='640' is-struct='yes' visibility='default' id='e5da6609'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='file' type-id='8a2b85c8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='file_index' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='process' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pid' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='thread' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='rank' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='process_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='host' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='tb_event' type-id='5a2420a4' id='22507041'/>
    <typedef-decl name='tb_name' type-id='8f92235e' id='e85f4e38'/>
    <typedef-decl name='tb_site' type-id='56ad2ef7' id='4b7e56d8'/>
    <typedef-decl name='tb_stream_info' type-id='e5da6609' id='ad2a2e30'/>
    <typedef-decl name='tb_type' type-id='8f92235e' id='5797a9cb'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <qualified-type-def type-id='22507041' const='yes' id='64256bd1'/>
    <pointer-type-def type-id='64256bd1' size-in-bits='64' id='a1e8fc21'/>
    <qualified-type-def type-id='4b7e56d8' const='yes' id='339c8788'/>
    <pointer-type-def type-id='339c8788' size-in-bits='64' id='e1698406'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='919973ee' size-in-bits='64' id='d56affe5'/>
    <pointer-type-def type-id='ad2a2e30' size-in-bits='64' id='376174f1'/>
    <function-decl name='tb_lookup' mangled-name='tb_lookup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_lookup'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='cd067d06' name='section'/>
      <parameter type-id='8f92235e' name='id'/>
      <parameter type-id='d56affe5' name='definition'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='tb_lookup_next' mangled-name='tb_lookup_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_lookup_next'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='cd067d06' name='section'/>
      <parameter type-id='8f92235e' name='id'/>
      <parameter type-id='d56affe5' name='definition'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='tb_lookup_stream' mangled-name='tb_lookup_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_lookup_stream'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='8f92235e' name='id'/>
      <return type-id='376174f1'/>
    </function-decl>
    <function-decl name='tb_lookup_property' mangled-name='tb_lookup_property' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_lookup_property'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='8f92235e' name='process'/>
      <parameter type-id='8f92235e' name='stream'/>
      <parameter type-id='80f4b756' name='key'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='tb_nanoseconds' mangled-name='tb_nanoseconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_nanoseconds'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='8f92235e' name='clock'/>
      <parameter type-id='9c313c2d' name='ticks'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='tb_name_text' mangled-name='tb_name_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_name_text'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='e85f4e38' name='name'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='tb_type_name' mangled-name='tb_type_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_type_name'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='e1698406' name='site'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='tb_field_name' mangled-name='tb_field_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_field_name'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='e1698406' name='site'/>
      <parameter type-id='8f92235e' name='field'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='tb_event_name' mangled-name='tb_event_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_event_name'>
      <parameter type-id='a1e8fc21' name='event'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='tb_file_report' mangled-name='tb_file_report' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_file_report'>
      <parameter type-id='8a2b85c8' name='file'/>
      <return type-id='3ecd35d5'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/read/places.c' language='LANG_C11'>
    <class-decl name='tb_place' size-in-bits='384' is-struct='yes' visibility='default' id='e14f9ee7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='module' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='location' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='until' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='tb_place' type-id='e14f9ee7' id='f769cc4a'/>
    <qualified-type-def type-id='f769cc4a' const='yes' id='6f38763a'/>
    <pointer-type-def type-id='6f38763a' size-in-bits='64' id='25e1db30'/>
    <function-decl name='tb_resolve' mangled-name='tb_resolve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_resolve'>
      <parameter type-id='8a2b85c8' name='file'/>
      <parameter type-id='8f92235e' name='process'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='9c313c2d' name='code'/>
      <return type-id='25e1db30'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/read/reader.c' language='LANG_C11'>
    <class-decl name='tb_batch' size-in-bits='768' is-struct='yes' visibility='default' id='244edff4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='stream' type-id='376174f1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='first_number' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='site_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='times' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='site_of' type-id='1b7d11c6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='sites' type-id='e1698406' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='values' type-id='405f8e7e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='block' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='begin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='open_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='open' type-id='665578ce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_open_span' size-in-bits='192' is-struct='yes' visibility='default' id='3bbe23fd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='frame' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='e85f4e38' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_range' size-in-bits='128' is-struct='yes' visibility='default' id='416f05b1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='last' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_ranges' size-in-bits='128' is-struct='yes' visibility='default' id='c3c61066'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ranges' type-id='44f2c256' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='tb_reader_options' size-in-bits='1408' is-struct='yes' visibility='default' id='b1bebb06'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='memory' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='more_paths' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='kinds' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='stream' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='host' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='ranks' type-id='a2aeba61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='pids' type-id='a2aeba61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='threads' type-id='a2aeba61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='tail' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='part' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='parts' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='accept_stream' type-id='4ed63e3f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='on_problem' type-id='5b7c198b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='on_progress' type-id='8052541e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint16_t' type-id='f0981eed' id='253c2d2a'/>
    <typedef-decl name='tb_batch' type-id='244edff4' id='9415c5a5'/>
    <typedef-decl name='tb_open_span' type-id='3bbe23fd' id='c9871440'/>
    <typedef-decl name='tb_range' type-id='416f05b1' id='91689cc8'/>
    <typedef-decl name='tb_ranges' type-id='c3c61066' id='a2aeba61'/>
    <typedef-decl name='tb_reader' type-id='cb68a877' id='2a74461c'/>
    <typedef-decl name='tb_reader_options' type-id='b1bebb06' id='e2872041'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eed'/>
    <pointer-type-def type-id='0495dc33' size-in-bits='64' id='4ed63e3f'/>
    <qualified-type-def type-id='9415c5a5' const='yes' id='58bfd5d5'/>
    <pointer-type-def type-id='58bfd5d5' size-in-bits='64' id='b4fde06d'/>
    <qualified-type-def type-id='c9871440' const='yes' id='ed5edc90'/>
    <pointer-type-def type-id='ed5edc90' size-in-bits='64' id='665578ce'/>
    <qualified-type-def type-id='91689cc8' const='yes' id='75028238'/>
    <pointer-type-def type-id='75028238' size-in-bits='64' id='44f2c256'/>
    <qualified-type-def type-id='e2872041' const='yes' id='f85908f1'/>
    <pointer-type-def type-id='f85908f1' size-in-bits='64' id='cf28f0c1'/>
    <qualified-type-def type-id='ad2a2e30' const='yes' id='6d16ac40'/>
    <pointer-type-def type-id='6d16ac40' size-in-bits='64' id='24b16ade'/>
    <qualified-type-def type-id='149c6638' const='yes' id='b01a5ac8'/>
    <pointer-type-def type-id='b01a5ac8' size-in-bits='64' id='1b7d11c6'/>
    <pointer-type-def type-id='2a74461c' size-in-bits='64' id='0ea2925f'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='tb_reader_extent' mangled-name='tb_reader_extent' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_extent'>
      <parameter type-id='0ea2925f' name='reader'/>
      <parameter type-id='5d6479ae' name='start'/>
      <parameter type-id='5d6479ae' name='end'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='tb_reader_open' mangled-name='tb_reader_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_open'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='cf28f0c1' name='given'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='0ea2925f'/>
    </function-decl>
    <function-decl name='tb_reader_close' mangled-name='tb_reader_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_close'>
      <parameter type-id='0ea2925f' name='reader'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_reader_next' mangled-name='tb_reader_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_next'>
      <parameter type-id='0ea2925f' name='reader'/>
      <return type-id='a1e8fc21'/>
    </function-decl>
    <function-decl name='tb_reader_next_batch' mangled-name='tb_reader_next_batch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_next_batch'>
      <parameter type-id='0ea2925f' name='reader'/>
      <return type-id='b4fde06d'/>
    </function-decl>
    <function-decl name='tb_reader_open_spans' mangled-name='tb_reader_open_spans' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_open_spans'>
      <parameter type-id='0ea2925f' name='reader'/>
      <parameter type-id='90421557' name='count'/>
      <return type-id='665578ce'/>
    </function-decl>
    <function-decl name='tb_reader_file' mangled-name='tb_reader_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_reader_file'>
      <parameter type-id='0ea2925f' name='reader'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='8a2b85c8'/>
    </function-decl>
    <class-decl name='tb_reader' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb68a877'/>
    <function-type size-in-bits='64' id='0495dc33'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='24b16ade'/>
      <return type-id='c894953d'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/read/trace.c' language='LANG_C11'>
    <qualified-type-def type-id='0e0ff42d' const='yes' id='360bed5d'/>
    <pointer-type-def type-id='360bed5d' size-in-bits='64' id='8bc6d255'/>
    <function-decl name='tb_file_path' mangled-name='tb_file_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_file_path'>
      <parameter type-id='8bc6d255' name='file'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/write/define.c' language='LANG_C11'>
    <enum-decl name='tb_kind' id='8d29e8f5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TB_ENTER' value='1'/>
      <enumerator name='TB_EXIT' value='2'/>
      <enumerator name='TB_INSTANT' value='3'/>
      <enumerator name='TB_COUNTER' value='4'/>
      <enumerator name='TB_GAUGE' value='5'/>
      <enumerator name='TB_SAMPLE' value='6'/>
      <enumerator name='TB_SPAN' value='7'/>
      <enumerator name='TB_SEND' value='8'/>
      <enumerator name='TB_RECEIVE' value='9'/>
      <enumerator name='TB_COLLECTIVE' value='10'/>
      <enumerator name='TB_DROP' value='11'/>
      <enumerator name='TB_ASYNC_BEGIN' value='12'/>
      <enumerator name='TB_ASYNC_STEP' value='13'/>
      <enumerator name='TB_ASYNC_END' value='14'/>
      <enumerator name='TB_FLOW_BEGIN' value='15'/>
      <enumerator name='TB_FLOW_STEP' value='16'/>
      <enumerator name='TB_FLOW_END' value='17'/>
      <enumerator name='TB_PAUSE' value='18'/>
      <enumerator name='TB_RESUME' value='19'/>
    </enum-decl>
    <typedef-decl name='tb_kind' type-id='8d29e8f5' id='72280579'/>
    <typedef-decl name='tb_writer' type-id='d0a10eab' id='72c8459c'/>
    <pointer-type-def type-id='72c8459c' size-in-bits='64' id='2f6b0d9b'/>
    <function-decl name='tb_define' mangled-name='tb_define' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_define'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='90ecf27c' name='given'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='tb_intern' mangled-name='tb_intern' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_intern'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='80f4b756' name='text'/>
      <return type-id='e85f4e38'/>
    </function-decl>
    <function-decl name='tb_define_type' mangled-name='tb_define_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_define_type'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='72280579' name='kind'/>
      <parameter type-id='83bc6b95' name='fields'/>
      <parameter type-id='8f92235e' name='field_count'/>
      <return type-id='5797a9cb'/>
    </function-decl>
    <function-decl name='tb_set_property' mangled-name='tb_set_property' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_set_property'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='80f4b756' name='key'/>
      <parameter type-id='80f4b756' name='value'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_attach' mangled-name='tb_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_attach'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <class-decl name='tb_writer' is-struct='yes' visibility='default' is-declaration-only='yes' id='d0a10eab'/>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/write/events.c' language='LANG_C11'>
    <typedef-decl name='tb_stream' type-id='8fd55674' id='9704765b'/>
    <qualified-type-def type-id='9704765b' const='yes' id='16f422eb'/>
    <pointer-type-def type-id='16f422eb' size-in-bits='64' id='e352b5d3'/>
    <pointer-type-def type-id='9704765b' size-in-bits='64' id='76944c62'/>
    <function-decl name='tb_enter' mangled-name='tb_enter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_enter'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='e85f4e38' name='name'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_enter_frame' mangled-name='tb_enter_frame' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_enter_frame'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='9c313c2d' name='code'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_exit' mangled-name='tb_exit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_exit'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_instant' mangled-name='tb_instant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_instant'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='e85f4e38' name='name'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_counter' mangled-name='tb_counter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_counter'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='e85f4e38' name='name'/>
      <parameter type-id='9da381c4' name='value'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_write' mangled-name='tb_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_write'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='5797a9cb' name='type'/>
      <parameter type-id='e85f4e38' name='name'/>
      <parameter type-id='405f8e7e' name='values'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_write_frame' mangled-name='tb_write_frame' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_write_frame'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='5797a9cb' name='type'/>
      <parameter type-id='9c313c2d' name='code'/>
      <parameter type-id='405f8e7e' name='values'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_sample' mangled-name='tb_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_sample'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='e85f4e38' name='name'/>
      <parameter type-id='d06a47c5' name='stack'/>
      <parameter type-id='9c313c2d' name='weight'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_depth' mangled-name='tb_depth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_depth'>
      <parameter type-id='e352b5d3' name='stream'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='tb_unwind' mangled-name='tb_unwind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_unwind'>
      <parameter type-id='76944c62' name='stream'/>
      <parameter type-id='9c313c2d' name='time'/>
      <parameter type-id='8f92235e' name='depth'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <class-decl name='tb_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='8fd55674'/>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/write/stream.c' language='LANG_C11'>
    <class-decl name='tb_stream_options' size-in-bits='320' is-struct='yes' visibility='default' id='8cb859c9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='thread' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='process' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='clock' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='tb_stream_options' type-id='8cb859c9' id='4d49c592'/>
    <qualified-type-def type-id='4d49c592' const='yes' id='3135eda2'/>
    <pointer-type-def type-id='3135eda2' size-in-bits='64' id='ffe4ed18'/>
    <function-decl name='tb_stream_open_with' mangled-name='tb_stream_open_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_stream_open_with'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='ffe4ed18' name='given'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='76944c62'/>
    </function-decl>
    <function-decl name='tb_stream_open' mangled-name='tb_stream_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_stream_open'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='76944c62'/>
    </function-decl>
    <function-decl name='tb_stream_close' mangled-name='tb_stream_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_stream_close'>
      <parameter type-id='76944c62' name='stream'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_stream_id' mangled-name='tb_stream_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_stream_id'>
      <parameter type-id='76944c62' name='stream'/>
      <return type-id='8f92235e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libtrace/write/writer.c' language='LANG_C11'>
    <enum-decl name='tb_codec' id='22e36217'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='TB_ZSTD' value='0'/>
      <enumerator name='TB_ZLIB' value='1'/>
      <enumerator name='TB_UNCOMPRESSED' value='2'/>
    </enum-decl>
    <class-decl name='tb_writer_options' size-in-bits='576' is-struct='yes' visibility='default' id='1d29e662'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='memory' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sync_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='stall_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='codec' type-id='cc7e5f2b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='mode' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='file_prefix' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='journal_directory' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='origin' type-id='4f86e308' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='tb_codec' type-id='22e36217' id='cc7e5f2b'/>
    <typedef-decl name='tb_writer_options' type-id='1d29e662' id='b0ab8fc1'/>
    <qualified-type-def type-id='d249b6d9' const='yes' id='fbd995f2'/>
    <pointer-type-def type-id='fbd995f2' size-in-bits='64' id='4f86e308'/>
    <qualified-type-def type-id='b0ab8fc1' const='yes' id='d2f2e771'/>
    <pointer-type-def type-id='d2f2e771' size-in-bits='64' id='6f623441'/>
    <function-decl name='tb_writer_open' mangled-name='tb_writer_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_writer_open'>
      <parameter type-id='80f4b756' name='result'/>
      <parameter type-id='6f623441' name='given'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2f6b0d9b'/>
    </function-decl>
    <function-decl name='tb_writer_path' mangled-name='tb_writer_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_writer_path'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='tb_sync' mangled-name='tb_sync' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_sync'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_writer_finish' mangled-name='tb_writer_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_writer_finish'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
    <function-decl name='tb_writer_close' mangled-name='tb_writer_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='tb_writer_close'>
      <parameter type-id='2f6b0d9b' name='writer'/>
      <parameter type-id='db4c5888' name='error'/>
      <return type-id='2e6fb085'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
