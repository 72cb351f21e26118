rule youcook2:
    localrule: True
    input:
        [],


rule analyses:
    localrule: True
    input:
        [],
