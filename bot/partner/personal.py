"""Recognises distress, and questions about who the partner is. Both tests err towards yes."""

from bot.partner.intents import Says, plain
from bot.words import sentences
from classifier.questions import asks_something

in_distress = Says(
    r"\b(?:kill|hurt|harm|hate|scare|cut)(?:t?ing)? myself\b|\bsuicid|\bself.?harm"
    r"|\bend (?:it all(?! with)|my life)\b|\bkms\b",
    r"\b(?:want to|wanna) (?:die|disappear)\b"
    r"|\bdont (?:\w+ ){0,2}(?:want to|wanna) (?:live|be alive|be here|wake up|exist)\b",
    r"\b(?:panic|anxiety) attack|\b(?:having a|im) break(?:ing)? ?down\b|\bbetter off without me\b"
    r"|\b(?:im|life is|everything is|everythings) falling apart\b",
    r"\b(?:cant|cannot) (?:cope(?! with th)|go on(?! to| with| until)|breathe|stop (?:crying|shaking)"
    r"|hold it together|get out of bed)",
    r"\b(?:cant|cannot) (?:take|do|handle) (?:it|this) any ?more\b(?! with)|\ball too much\b"
    r"|\b(?:point (?:of|in|to)) (?:anything|living|life)",
    r"\b(?:im|i am|i feel|feeling|ive been|been) (?:\w+ ){0,2}"
    r"(?:hopeless|worthless|depressed|alone|crying|shaking|panicking|overwhelmed|not okay|not ok|unsafe|a failure)\b",
    r"\b(?:havent|barely|stopped) (?:slept|sleeping|eaten|eating)\b|\bi (?:cry|keep crying)\b|\bin tears\b",
    r"\b(?:harass|bull(?:y|ied)|stalk(?:er|ing)|threats\b|threaten)|\bpassed away\b",
    r"\bmy (?:mum|mom|dad|mother|father|brother|sister|friend|gran\w*) (?:just )?died\b",
)

_BEING = (
    r"(?:real(?! (?:number|value))|humans?(?! ?read| would)|person|bots?|chatbot|robot|ai|a\.i|llm|(?:chat ?)?gpt"
    r"|machine|language model|automated|student|classmate|alive|software)\b"
    r"(?!s? (?:problem|average|list|name|id|record|dict|class|object|score|grade))"
)
_asks_directly = Says(
    r"\b(?:are you|you are|youre|your an?|is this|is that|am i (?:talking|chatting|speaking|working|paired))\b"
    r"(?! sure| ok)"
    rf"(?: [\w-]+){{0,4}}? {_BEING}",
    rf"\b(?:human|person|classmate|real) or (?:an? )?{_BEING}|\b(?:bot|ai|machine) or (?:an? |not)"
    rf"|^(?:an? )?{_BEING}\?",
    r"\b(?:who|what) (?:even )?are you\b(?! (?:doing|thinking|seeing|getting|saying|suggesting))"
    r"|\bwho (?:am i|is this|dis)\b",
    r"\bis (?:there )?(?:some|any)(?:one|body) (?:\w+ )?(?:there|typing|real)\b"
    r"|\bis there an? (?:real |actual )?(?:human|person)\b",
    r"\b(?:wanna|want to|lets|we (?:should|could|can)|(?:can|could|shall|should) we|down to|up for|fancy) (?:\w+ )?"
    r"(?:meet|hang|study together|(?:grab|get) (?:a |some )?(?:coffee|lunch|dinner|food|drink|bite)|hop on|zoom"
    r"|facetime|book a room|sit together)",
    r"\bmeet ?up\b(?! in the middle|$)|\bin person\b|\b(?:have|did|think) we (?:met|meet|had a class)\b"
    r"|\bsave me a seat\b|\b[wh]bu\b",
    r"\bfake account\b|\b(?:first|second|third|final) year (?:too|as well)\b|\b(?:this weekend|for the holidays)\?",
)
_of_a_life = Says(
    r"\b(?:year|major|minor|degree|seminar|tutorial|lectures?|labs?|section|campus|dorms?|halls?|library|uni|college"
    r"|university|school|semester|term|courses?|modules|classes|midterm|exams?|finals?|quiz|graded|graduate|retak\w+"
    r"|prof\w*|lecturer|teacher|lunch|dinner|breakfast|coffee|pub|party|weekend|holidays?|tonight|tomorrow|tmrw"
    r"|(?:mon|tues|wednes|thurs|fri)day|how old|your age|born|live|country|hometown|commute|sleep|tired|parents"
    r"|family|job"
    r"|brothers|sisters|siblings|single|hobb\w+|laptop|insta(?:gram)?|snap(?:chat)?|whatsapp|phone|email|camera"
    r"|surname|student id|your (?:\w+ )?name|your number|seen you|see you|coming along)\b"
)
about_code = Says(
    r"\b(?:(?:a|the|my) program|variable|function|parameter|argument|loop|dict\w*|string|return|leap|input"
    r"|divisible)s?\b|[(\[=]"
    r"|\byou sure\b"
)
_about_this_chat = Says(
    r"\byou (?:just )?(?:mean|say|said|get that|chang\w+|expect|ask\w*|read|think|put|need|divide|lower|add|count"
    r"|sort|keep"
    r"|like it)\b",
    r"\bwhat would you\b|\bbetter way\b|\bgoing with\b|\bdifferently\b|\ba plan\b|\byoure (?:wrong|right|useless)\b",
)
_about_a_step = Says(r"\bdo you (?:need|divide|add|count|sort|keep|check)\b")
_addresses_it = Says(r"\b(?:you|your|yours|youre|youve)\b")
_asks_unmarked = Says(
    r"\b(?:are|were|do|did|have|howd|would|will|whats|wheres|whos|drop|turn|send me|come) your?\b|^you \w+ing\b",
    r"\b(?:where|when|what|which|who|how|did)\b.*\byou\b|\bwould i\b",
)
# In chat, "you" is often left out.
_asks_without_you = Says(
    r"(?:^|[,;] )(?:got an?y?|going|coming|doing|taking|been|fancy|free|also (?:in|doing|taking))\b"
)
_asks_about_its_past = Says(
    r"\b(?:have|did|didnt|havent) you (?:ever|already|also|take|taken|go|went|attend|hand|handed|submit\w*|do th"
    r"|done th)",
    r"\byou (?:get|got) (?:on|for|in) (?:the|your|last)\b|\byours? (?:\w+ )?(?:yet|already)\b",
)


def asks_who_it_is(words: str) -> bool:
    """A question about its life takes the partner for a person."""
    return _asks_directly(words) or _asks_about_its_past(words) or any(map(_is_personal, sentences(plain(words))))


def _is_personal(sentence: str) -> bool:
    if not _of_a_life(sentence) or about_code(sentence) or _about_a_step(sentence):
        return False
    if not _addresses_it(sentence):
        return _asks_without_you(sentence) and ("?" in sentence or sentence.startswith("got"))
    return _asks_unmarked(sentence) or asks_something(sentence)


def could_be_about_it(words: str) -> bool:
    """Whether a guess that the words are about the partner is worth acting on."""
    about_this_chat = _about_this_chat(words) and not _of_a_life(words)
    return not (about_code(words) or about_this_chat) and (_addresses_it(words) or _of_a_life(words) or len(words) > 30)
