/* The validity rules, numbered as in spec/rules.md. */
#ifndef READ_RULES_H
#define READ_RULES_H

typedef enum {
    RULE_READABLE, /* not a rule of the format: the system or the memory budget refused */
    RULE_TRACEBOOK,
    RULE_VERSION,
    RULE_HEADER,
    RULE_LENGTH,
    RULE_CHECKSUM,
    RULE_OWN_FRAME,
    RULE_IN_PLACE,
    RULE_DECODES,
    RULE_INDEX,
    RULE_NO_GAP,
    RULE_NO_REPEAT,
    RULE_DEFINED,
    RULE_CLOSED,
    RULE_END_PROVED,
    RULE_TOTALS,
    RULE_JOURNAL,
    RULE_COUNT
} rule;

#endif
