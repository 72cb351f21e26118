"""Word lists for reading captions. They were written by a model, from MSVD's training captions."""

# Near-synonyms count as the first word of their line, as in Thomason et al. (2014). So do spaCy's
# mistaken lemmas (singing: singe) and common misspellings.
NOUNS = """
person man woman boy girl guy lady people someone somebody child kid teenager adult gentleman chef cook
    he she they male female player youth teen human individual
baby infant toddler
dog puppy pup doggy poodle bulldog
cat kitten kitty
rabbit bunny
horse pony
monkey chimp chimpanzee ape
turtle tortoise
car automobile
bike bicycle cycle motorcycle motorbike
airplane plane aeroplane aircraft jet
gun pistol handgun rifle shotgun revolver
phone telephone cellphone
pan skillet saucepan
sofa couch
shrimp prawn
potato potatoe
tomato tomatoe
pasta noodle spaghetti
makeup cosmetic
soccer football
road street highway roadway
forest woods jungle
house home
beach shore seashore
mountain hill
field meadow
leaf leave
"""
VERBS = """
cut slice chop dice mince
mix stir whisk blend
talk speak
run jog
shoot fire
put place
jump leap hop
throw toss
hit strike
eat munch nibble chew
drink sip
clean wash
laugh giggle
sing singe
swing swinge
watch look stare
"""


def _synonyms(table: str) -> dict[str, str]:
    lines = table.replace("\n ", " ").strip().split("\n")
    return {word: line.split()[0] for line in lines for word in line.split()}


def _listed(table: str) -> frozenset[str]:
    return frozenset(table.split())


NOUN_SYNONYMS, VERB_SYNONYMS = _synonyms(NOUNS), _synonyms(VERBS)
PLACES = _listed("mountain pool beach road kitchen field snow forest house stage track sky")
# "A group of people" is about people, "a slice of bread" about bread, and "in front of a car" about a car.
MEASURES = _listed(
    """group couple bunch pair crowd herd flock pack team line row number lot kind type sort variety set pile
    stack piece slice chunk bit strip sheet block clove head stalk loaf glass cup bowl plate some one two
    three all several video clip scene front middle top side edge bottom"""
)
# "Is trying to climb" is about climbing.
LIGHT_VERBS = _listed(
    """try attempt start begin continue keep seem appear show demonstrate explain teach learn see get want
    enjoy"""
)
