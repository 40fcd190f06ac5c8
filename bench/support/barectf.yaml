%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
# barectf at its best: an 8-bit type id, a 32-bit timestamp, and byte alignment.
trace:
  type:
    native-byte-order: little-endian
    clock-types:
      default:
        frequency: 1000000000
        $c-type: uint64_t
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: default
        $features:
          event-record:
            type-id-field-type: {class: unsigned-integer, size: 8, alignment: 8}
            timestamp-field-type: {class: unsigned-integer, size: 32, alignment: 8}
        event-record-types:
          enter:
            payload-field-type: &call
              class: structure
              members:
                - function: {field-type: {class: unsigned-integer, size: 32, alignment: 8}}
          leave:
            payload-field-type: *call
          fields:
            payload-field-type:
              class: structure
              members:
                - name: {field-type: &u32 {class: unsigned-integer, size: 32, alignment: 8}}
                - size: {field-type: &u64 {class: unsigned-integer, size: 64, alignment: 8}}
                - ratio: {field-type: {class: real, size: 64, alignment: 8}}
                - address: {field-type: *u64}
          text:
            payload-field-type:
              class: structure
              members:
                - text: {field-type: {class: string}}
          counter:
            payload-field-type:
              class: structure
              members:
                - name: {field-type: *u32}
                - value: {field-type: *u64}
          send:
            payload-field-type:
              class: structure
              members:
                - duration: {field-type: *u32}
                - peer: {field-type: *u32}
                - tag: {field-type: *u32}
                - bytes: {field-type: *u64}
                - group: {field-type: *u32}
          sample:
            payload-field-type:
              class: structure
              members:
                - frames: {field-type: {class: dynamic-array, element-field-type: *u64}}
