"""Closed classes of English words that slot finding needs. All are in lower case."""


def words(text: str) -> tuple[str, ...]:
    """The entries of a list written as text. An underscore joins the words of one entry."""
    return tuple(word.replace("_", " ") for word in text.split())


def _set(text: str) -> frozenset[str]:
    return frozenset(words(text))


POSSESSIVES = _set("my your his her its our their")
DETERMINERS = POSSESSIVES | _set(
    "a an the this that these those each every any no which what some another either neither"
)
PREPOSITIONS = _set(
    """about above across after against along among amongst around as at before behind below
    beside besides between beyond by despite down during except for from in inside into like near
    of off on onto out outside over past per plus minus since than through throughout to toward
    towards under until up upon via with within without"""
)
MODALS = _set("can cannot could may might must shall should will would do does did")
AUXILIARIES = MODALS | _set(
    "am is are was were be been being has have had having isn aren wasn weren hasn doesn didn don"
)
SUBJECTS = _set("i you he she it we they who")
ADVERBS = _set(
    """also already always just never not now often only still then later first next finally
    recently currently usually originally initially really even"""
)
FUNCTION_WORDS = (DETERMINERS | PREPOSITIONS | AUXILIARIES | SUBJECTS | ADVERBS) | _set(
    """and or but nor so yet if unless because although though while whereas whether when whenever
    where why how whom whose me him us them mine yours hers ours theirs myself himself herself
    itself ourselves themselves all both few fewer less least many more most much several such
    other others none one ones someone somebody something anyone anybody anything everyone
    everybody everything nobody nothing there here today tomorrow yesterday tonight again ago away
    back altogether together apiece total left too very once twice thrice half however therefore
    thus hence meanwhile otherwise instead afterward afterwards sometimes perhaps please yes let
    given suppose respectively"""
)
IRREGULAR_PAST = _set(
    """ate beat became began bent bet bit blew bought broke brought built came caught chose cost
    cut drank drew drove dug fed fell felt flew forgot found gave got grew heard held hid hit hung
    kept knew laid led left lent lost made met paid put quit ran rang read rode said sang sat saw
    sent set shot slept sold spent split spoke stole stood swam taught thought threw told took went
    woke won wore wrote"""
)

FEMALE_TITLES = _set("mrs ms miss madam lady aunt auntie grandma granny queen princess")
MALE_TITLES = _set("mr mister sir lord uncle grandpa king prince")
TITLES = FEMALE_TITLES | MALE_TITLES | _set("dr doctor prof professor coach captain chef farmer")
SURNAME_TITLES = _set("mr mister mrs ms miss dr doctor prof professor coach captain")
RELATIVES = _set("mom mum mommy mother dad daddy father grandmother grandfather sister brother")
FEMALE_RELATIVES = _set("sister daughter wife mother mom niece grandmother girlfriend girl woman")
MALE_RELATIVES = _set("brother son husband father dad nephew grandfather boyfriend boy man")
KIN = FEMALE_RELATIVES - {"girl", "woman"} | MALE_RELATIVES - {"boy", "man"}
KIN |= _set("child grandchild baby sibling cousin parent aunt uncle")
FEMALE_PRONOUNS = _set("she her hers herself")
MALE_PRONOUNS = _set("he him his himself")
UNISEX_NAMES = _set(
    """alex ali andy ariel avery bailey billie blake bobbie cameron casey charlie chris dana drew
    frankie jackie jamie jean jesse jessie jo jordan kelly kim lee leslie morgan pat quinn riley
    robin sam sandy shannon sydney taylor terry tracy corey cory dakota devon elliot emery finley
    harper jaime kendall parker peyton reese rowan sasha skylar skyler"""
)

MONTHS = words(
    "january february march april may june july august september october november december"
)
DAYS = words("monday tuesday wednesday thursday friday saturday sunday")
# Capitalised words that are no person, even as the subject of a verb.
NOT_PEOPLE = _set(
    """earth mars venus jupiter saturn mercury neptune uranus pluto moon sun africa america
    antarctica asia europe britain christmas easter halloween thanksgiving valentine santa god
    amazon apple google microsoft facebook instagram twitter youtube tiktok netflix spotify uber
    ebay walmart target costco starbucks mcdonald nike adidas disney lego nintendo pokemon xbox
    sony samsung toyota honda tesla coke pepsi python java javascript linux excel"""
)
# A capitalised phrase that ends in one of these names a place or a business.
PLACE_WORDS = _set(
    """academy airport avenue bakery bank bay beach bridge cafe center centre city club college
    company county creek day elementary farm high hospital hotel inc island lake library mall
    market middle mountain museum park restaurant river road school shop square stadium state
    station store street town university valley village zoo"""
)

# A number after one of these is a label, not an amount.
LABELS = _set("step grade chapter question problem exercise example figure section route")
# So is one after these, unless it goes on to count something: "on day 2", "in Room 12".
NUMBERED_THINGS = _set(
    """day week room team player class level round lesson option part case line page floor gate bus
    train flight highway platform apartment"""
)
ORDINALS = words("first second third fourth fifth sixth seventh eighth ninth tenth")

# Changing one of these would change a constant of the arithmetic. Singular forms.
UNITS = _set(
    """millisecond second sec minute min hour hr day night week fortnight month year yr decade
    century weekday weekend workday morning afternoon evening semester season time
    dollar cent penny pence nickel dime quarter euro pound yen peso rupee franc buck bill coin
    inch foot ft yard mile meter metre centimeter centimetre millimeter millimetre kilometer
    kilometre cm mm km acre hectare light-year mph kph
    ounce oz lb ton tonne gram kilogram kilo milligram kg mg
    teaspoon tablespoon tsp tbsp cup pint quart gallon liter litre milliliter millilitre ml bushel
    degree percent percentage calorie watt kilowatt volt joule byte kilobyte megabyte gigabyte bit
    unit pair couple dozen score hundred thousand million billion half third fourth fifth sixth
    seventh eighth ninth tenth hundredth
    side angle corner edge face vertex triangle square rectangle circle pentagon hexagon cube
    digit number integer factor multiple divisor prime decimal place value term root
    leg arm hand finger toe eye ear head paw wing wheel tire twin triplet half-dollar"""
)
# These count parts or groups of something else, as in "3 slices of bread".
PARTITIVES = _set("floor piece slice part portion serving set group kind type sort way rest lot")
MATHEMATICAL = _set(
    """sequence solution equation fraction polynomial coefficient variable element segment diagonal
    polygon arc chord sphere quadrant outcome arrangement combination permutation subset"""
)
# Two words that name one thing, so that no other noun fits after the first. Singular forms.
COMPOUNDS = _set(
    """hot_dog jelly_bean gummy_bear gummy_worm teddy_bear candy_bar chocolate_bar candy_cane
    video_game board_game text_message guinea_pig guinea_fowl cherry_tomato sweet_potato
    green_bean bell_pepper french_fry paper_clip light_bulb hard_hat cotton_ball bus_stop"""
)
# A prompt with one of these relies on what its things are: a spider has eight legs.
ANATOMY = _set("legs arms wheels tires paws wings heads eyes sides")

# Common nouns that are never drawn, though they are not profanity.
UNPLEASANT = _set(
    "abuse abortion assault cancer death murder racism racist slave slavery suicide terrorist"
)

IRREGULAR_PLURALS = {
    singular: plural
    for singular, _, plural in (
        pair.partition(":")
        for pair in words(
            """child:children person:people man:men woman:women foot:feet tooth:teeth goose:geese
            mouse:mice ox:oxen cactus:cacti vertex:vertices fish:fish goldfish:goldfish
            starfish:starfish sheep:sheep deer:deer moose:moose salmon:salmon trout:trout
            shrimp:shrimp calf:calves half:halves knife:knives leaf:leaves life:lives loaf:loaves
            scarf:scarves shelf:shelves thief:thieves wife:wives wolf:wolves elf:elves
            potato:potatoes tomato:tomatoes mango:mangoes hero:heroes volcano:volcanoes
            mosquito:mosquitoes domino:dominoes quiz:quizzes bus:buses iris:irises lens:lenses
            octopus:octopuses cookie:cookies brownie:brownies movie:movies pie:pies tie:ties
            smoothie:smoothies calorie:calories zombie:zombies hoodie:hoodies veggie:veggies"""
        )
    )
}
