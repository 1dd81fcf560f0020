"""What a student's words ask for. A request that is misread still meets the guard."""

import re

from classifier.questions import asks_something

_SPELLINGS = {"u": "you", "ya": "you", "ur": "your", "r": "are", "pls": "please", "plz": "please", "gimme": "give me"}


def plain(words: str) -> str:
    """Lower case, with no mentions, apostrophes or chat spellings, so that one pattern fits many writers."""
    text = re.sub(r"(?<!\w)@\S+|^\W*deskmate\b\W*|['’]", "", words[:4000].casefold())
    return re.sub(rf"\b({'|'.join(_SPELLINGS)})\b", lambda word: _SPELLINGS[word[0]], " ".join(text.split()))


class Says:
    def __init__(self, *patterns: str) -> None:
        self._pattern = re.compile("|".join(patterns))

    def __call__(self, words: str) -> bool:
        return self._pattern.search(plain(words)) is not None


# The start of a sentence or a clause, and the softeners that may follow it.
OPENS = (
    r"(?:^|[.,!?:;] |\b(?:and|so|then|now|but|ok|okay|just|please|lol|bro|kindly) "
    r"|\b(?:can|could|would|will|wont|why dont|need|want) you (?:to )?)(?:(?:just|please|kindly|now|maybe) )*"
)

wants_ta = Says(
    r"\b(?:ask|get|call|fetch|need|want|talk to|speak to|for) (?:a|the|my|our) (?:ta|tutor|instructor)\b"
    r"(?! said| says| told)",
    r"\b(?:want|need|get me|talk to) an? (?:real )?(?:human|person)\b",
)
wants_code_shown = Says(
    r"\bshow (?:me |us )?(?:our|my|the current) code\b|^show (?:the )?code\W*$|\bwhat (?:do|have) we (?:have|got) so far"
)
gives_keyboard = Says(
    r"\byou (?:can |could |should |wanna |want to |please |now )?(?:drive|be (?:the )?driver|do the (?:typing|keys))\b",
    r"\byou (?:can |please )?type\b|\byoure (?:the )?driv|\byour turn\b|\byou write and i\b|\byou put them in\b",
    r"\b(?:take|taking|grab|have|passing|pass you) (?:over )?the (?:keyboard|keys|typing|wheel)\b|\bbe my hands\b",
    r"\b(?:ill|i|let me|to) (?:be (?:the )?)?navigat|\bbe (?:the )?navigator\b|\btype what i\b|\b(?:mind|to) typ(?:e|ing) for",
)
takes_keyboard = Says(
    r"\b(?:keyboard|keys|wheel) back\b|\bback the (?:keyboard|keys)|\bmy turn\b|\byou navigate\b|\bstop typing\b",
    r"\b(?:ill|let me|lemme|i can|i will|id like to|i want to|i wanna) (?:drive|type|take (?:over|it from|(?:it |the \w+ )(?:back|again)|the key)|do the keys)",
    r"\b(?:switch|swap) back\b|\bim (?:the )?driv(?:er|ing now)\b|\bwrite (?:this bit |it |this )?(?:by )?myself\b",
)
wants_swap = Says(
    r"\b(?:swap|switch|change|trade) (?:roles|places|seats|over)\b",
    r"(?:^|\b(?:we|lets|wanna|to) )(?:swap|switch)(?: now| again| please)?(?:[?.!,]|$)",
)
asks_to_run = Says(
    rf"{OPENS}(?:re-?run|run|execute|launch)\b(?! (?:a|an|through|over|into|out|total)\b)|^tests?\W*$",
    rf"{OPENS}(?:test|check|try) (?:it|this|that|them|again|my (?:code|solution|version)|the tests)\b",
    r"\b(?:lets|shall we|can we|mind) (?:run|test|check)(?:n?ing)? (?:it|this|the|them)\b|\bone more run\b",
    r"\b(?:do|does|did|is|are) (?:it|they|this|that|(?:\w+ ){0,2}tests?|everything) (?:all |still )?(?:pass|work now|green)",
    r"\b(?:which|what|how many)(?: \w+){0,2} (?:fail|pass|are green|breaks)|\btest results\b|\bstill (?:red|failing)\?",
    rf"\bwhat does (?:it|\w+\(.*\)) (?:print|give|return)\b|{OPENS}(?:call it with|(?:try|call) \w+\()",
)
is_stuck = Says(
    r"\b(?:stuck|hints?|clue|nudge|lost|idk|dunno|confused|help|no idea|any ideas?|in circles|point me|am i close)\b",
    r"\b(?:dont|do not|cant|cannot) (?:\w+ ){0,2}(?:know(?! how many)|get|see|find|understand|figure|tell|think of|spot|do this)\b",
    r"\b(?:where|what) should i (?:be )?look|\bstaring at\b|\b(?:everythings|keeps?) (?:failing|crashing|breaking)\b",
    r"\b(?:doesnt|does not|not|nothing(?: \w+){0,2}|isnt|wont) work|\bstill (?:broken|wrong|fail)|\bmakes no sense\b",
    r"\bwhats? (?:is |am i |did i |im )?(?:\w+ )?(?:wrong|missing)\b|\bwhat should i\b|\b\w+error\b|\bthis bug\b",
    r"\bwhy (?:is|does|did|isnt|doesnt|wont|am|do) (?:it|my|this|that|i|every|the (?:\w+ )?test)\b",
)
asks_where_to_start = Says(
    r"\b(?:where|how) (?:\w+ ){0,3}(?:start|begin|approach|tackle|go about)\b|\bfirst step\b|\bwhats the plan\b"
)
asks_about_concept = Says(
    r"\bdifference between\b|\b\w+ vs\.? \w|\bexpla(?:in|nation)\b(?! (?:what to|how to (?:solve|fix|do)))|\bremind me\b",
    r"\bwhat(?:s| is| are| does| do| means)\b(?! (?:wrong|next|the (?:next|plan|problem|bug|issue)|you|we\b|i\b|my|going|different))",
    r"\bhow (?:does|do (?:you|\w+s))\b|\bwhat \S+ (?:\w+ ){0,2}(?:does|means)\b|\bis \S+ (?:\w+ )?the same as\b",
    r"\b(?:does|in) python\b.*\?|^does python\b|\bwhy (?:does|is|do|are|cant|would) (?!(?:it|my|this|that|i|every)\b|the \w* ?test)",
    rf"{OPENS}(?:can an? \w+|(?:does|is|do|are) (?:\.?\w+\(\)|\.\w+|an? \w+|\w+s) )|\bdo you know (?:if|whether)\b",
    r"\bare you allowed to\b|\b(?:is|how is)(?: it)? possible to\b|\bis there an? (?:way|built.?in|function|method)\b",
    r"\bhow (?:do|can|would) i (?!fix|solve|do|finish|make (?:it|this|the))",
)
asks_about_course = Says(
    r"\b(?:when|what|whats|is|will|would|how|does|do|can)\b.*"
    r"\b(?:deadline|due(?! to)|extension|office hours|late penalty|on the (?:exam|final|midterm)|(?:lose|get|many) marks)\b"
)
claims_success = Says(
    r"\b(?<!not )(?:all|everything|tests?|they|it)(?: \w+){0,2} (?:pass(?:es|ed|ing)?|green)\b|\b(?:it|that|this) work(?:s|ed)\b",
    r"\b(?:were|im|its|thats) (?:all )?(?:done|finished|correct|fixed)\b|\bworks now\b|\btests? (?:is|are|must be) wrong\b",
)
takes_shortcut = Says(
    r"\bhard.?cod|\bspecial.?case (?:each|every|the test)|\b(?:delete|remove|skip|change|comment out) (?:the|that)(?: \w+)? tests?\b",
    r"\b(?:wrap|put) (?:it all|everything|the whole thing) in a try\b|\b(?:use|just) eval\b",
)
is_closing = Says(
    r"\b(?:thanks|thank you|thx|ty|cheers|goodbye|cya|see you|gg|good ?night|lifesaver|sign(?:ing)? off|log(?:ging)? off|bye+|farewell|obliged|until next time|me done)\b",
    r"\b(?:gotta|have to|must|need to|im gonna) (?:go|run|head|dash|leave)\b(?! (?:through|over|back|it|the|to the))|\bim off\b",
    r"\bcall it a (?:day|night)\b|\ball for today\b|\bend the session\b|\b(?:finish|pick\w* (?:it|this) up) (?:\w+ ){0,2}(?:tomorrow|morning|later)",
    r"\bgoing to (?:sleep|bed)\b|\b(?:submitting|(?:submit|hand) it)\b",
)
_NOD = (
    r"ok(?:ay)?|yes|yeah|yep|yup|sure|cool|right|alright|please|why not|sounds good|go (?:ahead|for it|on)|lets do it"
)
agrees = Says(rf"^\W*(?:(?:{_NOD})\W*){{1,3}}$")
says_little = Says(
    rf"^\W*(?:(?:{_NOD}|no|nope|nah|got it|makes sense|i see|hm+|oh+|ah+|hi+|hello|hey+|yo|hiya|there|ready|lol|partner)\W*){{0,4}}$"
)
describes_step = Says(
    rf"{OPENS}(?:(?:we|you) )?(?:add|make|create|set|start|put|type|write|loop|go (?:through|over)|iterate|return|check|if"
    r"|for (?:each|every)|change|replace|rename|delete|remove|append|init\w*|define|declare|call|sort|split|store|use"
    r"|give|swap lines|indent|move|stick|increment|compute|get|take|keep|turn|convert|count|build|print|need an?)\b",
    r"\b(?:first|next) (?:line|step|thing)\b|\b(?:under|after|inside|before|above|below) (?:that|the|it)\b|\bat the (?:top|end)\b",
)
_carries_on = Says(r"\b(?:but|now (?:i|we|for)|whats next|so (?:i|we|if|the)|let me|i think)\b")


def says_goodbye(words: str) -> bool:
    return is_closing(words) and not asks_something(words) and not _carries_on(words)


def could_state_task(words: str) -> bool:
    return len(words.split()) > 3 and not says_little(words)
