rule msvd:
    localrule: True
    input:
        [],
