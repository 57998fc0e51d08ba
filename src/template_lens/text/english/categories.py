"""Common words that can stand in for each other, by what they are."""

from dataclasses import dataclass

from template_lens.text.english.word_lists import DAYS, MONTHS, words


@dataclass(frozen=True)
class Category:
    # Where a category has no word left, its family lends one.
    family: str
    # Drawn as replacements. Countable nouns are singular.
    members: tuple[str, ...]
    # Recognised as belonging here, but never drawn.
    also: tuple[str, ...] = ()
    countable: bool = True


def _things(family: str, members: str, also: str = "") -> Category:
    return Category(family, words(members), words(also))


def _terms(family: str, members: str, also: str = "") -> Category:
    return Category(family, words(members), words(also), countable=False)


OBJECTS = _things(
    "object",
    """marble button sticker stamp card bead shell rock coupon ribbon candle magnet badge key ball
    block balloon kite doll puzzle robot token whistle feather ornament umbrella envelope album""",
    "toy item thing seashell stone gift present figure figurine cap ticket gem crystal",
)
PEOPLE = _things(
    "person",
    """student worker player guest visitor neighbor friend singer dancer runner helper tourist
    camper customer member volunteer traveler reader swimmer artist actor athlete employee""",
    """teacher farmer doctor nurse
    person child kid adult boy girl man woman son daughter brother sister sibling cousin parent
    classmate pupil passenger baby senior grandchild fan partner attendee resident citizen niece
    nephew aunt uncle relative roommate teammate colleague coach author chef clown soldier pilot
    patient client grown-up teenager toddler family participant candidate contestant""",
)
ACTS = _things(
    "event",
    "visit request call payment delivery booking repair purchase rental refund order",
    "sale membership account meeting",
)
CATEGORIES = (
    OBJECTS,
    PEOPLE,
    ACTS,
    _things("food", """apple orange banana pear peach plum lemon lime melon cherry grape mango fig
        strawberry apricot coconut kiwi avocado olive""",
        "fruit berry watermelon pineapple blueberry raspberry tangerine papaya guava nectarine"),
    _things("food", """carrot potato tomato onion pepper pumpkin turnip radish cucumber cabbage bean
        beet mushroom yam leek eggplant artichoke""", "vegetable veggie pea cantaloupe zucchini"),
    _things("food", """cookie cake pie muffin cupcake brownie donut bagel pancake waffle biscuit
        cracker roll tart pretzel scone pizza sandwich burger taco sausage egg omelet""",
        """snack treat dessert candy chocolate lollipop sweet gumball jellybean gum pastry loaf
        doughnut croissant hamburger hotdog burrito meal chip nut peanut almond walnut
        quiche nugget dumpling popsicle bun"""),
    _things("food", "soda juice smoothie milkshake coffee tea lemonade latte", "drink beer"),
    _things("animal", """dog cat rabbit hamster horse cow goat pig donkey puppy kitten lamb pony
        turtle lizard monkey lion tiger bear zebra fox wolf elephant otter antelope""",
        """animal pet sheep deer mouse rat snake frog squirrel giraffe camel calf bunny jaguar
        panda gorilla alligator crocodile gecko weasel beaver cub"""),
    _things("animal", """duck chicken hen goose parrot pigeon sparrow crow swan turkey robin finch
        owl eagle ostrich""", "bird chick rooster penguin flamingo fowl"),
    _things("animal", "bee beetle spider butterfly moth worm snail cricket wasp ladybug ant",
        "insect bug fly caterpillar mosquito flea"),
    _things("animal", "crab shark dolphin whale lobster clam guppy minnow turtle oyster eel",
        "fish goldfish salmon trout shrimp starfish tadpole"),
    _things("plant", """rose tulip daisy lily poppy violet sunflower daffodil carnation marigold
        peony orchid iris aster""", "flower dandelion petunia pansy"),
    _things("plant", "tree bush shrub vine sapling seedling hedge fern palm", "plant seed"),
    _things("object", """pen pencil crayon marker notebook folder ruler stapler binder brush
        calculator highlighter eraser envelope""", "clip sheet paper paperclip"),
    _things("object", """book magazine novel comic newspaper journal textbook diary manual notebook
        booklet album""", "biography workbook"),
    _things("object", "poster photo painting drawing postcard map picture portrait sketch print",
        "photograph"),
    _things("object", """shirt hat coat jacket scarf dress skirt sweater belt vest tie sock shoe
        glove boot necklace bracelet ring apron""", "t-shirt top blouse suit uniform earring"),
    _things("object", "chair table lamp desk bench stool shelf sofa cabinet clock mirror armchair",
        "bed seat window door oven bookshelf"),
    _things("object", "plate bowl mug spoon fork dish tray napkin pan saucer", "glass knife"),
    _things("object", "pillow blanket towel cushion rug curtain quilt mat tablecloth"),
    _things("object", "brick tile plank board nail screw bolt pipe log pole rope stick",
        "post tool"),
    _things("object", "phone laptop computer camera radio tablet printer speaker monitor",
        "machine television tv battery ipad iphone"),
    _things("container", """box bag basket crate jar bucket barrel sack carton bottle tray bin tub
        packet bundle case tin envelope urn""",
        "container pack package can vase pot tank bale pouch pitcher beaker tube fishbowl"),
    _things("arrangement", "row pile stack line column batch cluster section layer", "bunch"),
    _things("arrangement", "class team club squad crew band troop division group"),
    _things("vehicle", "car truck van bus boat train taxi tractor wagon jeep ship airplane",
        "vehicle bike bicycle motorcycle plane scooter tricycle"),
    _things("building", "house cabin shop barn tower hotel villa cottage hut bungalow apartment",
        "building store school home station"),
    _things("building", "room suite studio cabin hall lounge bedroom classroom booth office"),
    _things("exercise", "squat lunge jump stretch crunch kick twist dip hop lift",
        "push-up pushup sit-up situp pull-up skip"),
    _things("text", "page chapter poem story section report lesson verse essay article passage",
        "word sentence paragraph file"),
    _things("text", "message email letter note postcard memo reply invitation reminder"),
    _things("task", "problem question task riddle test quiz project drill exercise assignment",
        "exam chore job"),
    _things("media", "song movie video show film track cartoon podcast episode", "cd dvd record"),
    _things("event", "game match race contest round tournament session final playoff event",
        "practice"),
    _things("place", "lawn yard garden field porch path road street park pool", "driveway"),
    _things("event", "lap trip circuit loop journey tour ride visit sprint",
        "step flight turn"),
    _things("score", "point goal star medal prize trophy credit vote mark award", "touchdown"),
    _terms("colour", "red blue green yellow purple pink black white brown gray silver orange",
        "grey gold"),
    _terms("stuff", "water milk oil flour sugar rice salt sand honey butter cheese bread ink"),
    _terms("sport", "soccer tennis golf hockey baseball basketball football rugby volleyball"),
    _terms("day", " ".join(DAYS)),
    _terms("month", " ".join(MONTHS)),
    _terms("language", """english french german spanish italian russian japanese chinese greek
        dutch polish korean swedish turkish arabic""", "portuguese hindi latin american mexican"),
    _terms("country", """france japan italy spain egypt germany russia greece china india canada
        mexico brazil kenya peru poland norway sweden ireland portugal thailand australia
        austria argentina denmark finland hungary cuba vietnam""",
        """turkey england scotland wales netherlands belgium switzerland korea nigeria chile
        colombia iran iraq israel pakistan indonesia ukraine morocco bahamas iceland united_states
        united_kingdom new_zealand south_africa south_korea"""),
    _terms("city", """paris london tokyo rome berlin madrid boston chicago dublin vienna moscow
        cairo toronto seattle denver miami lisbon athens oslo houston""",
        """beijing delhi mumbai amsterdam dallas atlanta detroit philadelphia new_york los_angeles
        san_francisco san_diego las_vegas hong_kong"""),
    _terms("state", """texas california florida ohio oregon nevada utah alaska arizona colorado
        michigan kansas maine hawaii idaho iowa""", "washington alabama tennessee kentucky"),
)  # fmt: skip

# Words that cover other counted things: "3 apples and 4 pears: how many fruits?"
GENERAL_NOUNS = frozenset(
    words("""fruit vegetable veggie snack treat dessert sweet candy drink animal pet bird insect
    bug fish flower plant toy book item thing vehicle person child kid student pupil adult""")
)
# Within these, a word of another category still fits: a cake for a pear, but no sock for a book.
LOOSE_FAMILIES = frozenset(words("food animal plant person"))
PROPER_FAMILIES = frozenset(words("day month language country city state"))

FEMALE_NAMES = words(
    """Alice Amy Anna Barbara Beth Carla Clara Diana Donna Elena Emily Emma Fiona Gina Hannah Helen
    Irene Jane Jessica Julia Karen Kate Laura Linda Lisa Lucy Maria Mary Maya Megan Nancy Nina Nora
    Olivia Paula Priya Rachel Rita Sarah Sofia Susan Tina Vera Wendy Zoe"""
)
MALE_NAMES = words(
    """Adam Andrew Ben Brian Carl Carlos Daniel David Diego Eric Ethan Felix Fred Gary George Henry
    Ian Ivan Jacob James John Kevin Kyle Leo Liam Lucas Martin Michael Nathan Noah Oliver Omar Paul
    Peter Robert Ryan Simon Steve Thomas Tom Victor Walter William"""
)
SURNAMES = words(
    """Adams Allen Baker Bennett Carter Chen Clark Davis Evans Fisher Garcia Harris Jackson Jones
    Khan Lewis Lopez Miller Moore Nelson Owens Parker Patel Roberts Smith Turner Walker Wilson"""
)

_BY_WORD = {
    word.title() if category.family in PROPER_FAMILIES else word: category
    for category in reversed(CATEGORIES)
    for word in (*category.members, *category.also)
}


def category_of(word: str) -> Category | None:
    """The first category that lists this singular word. "Turkey" is not a "turkey"."""
    return _BY_WORD.get(word) or _BY_WORD.get(word.lower()) or _BY_WORD.get(word.title())
