"""Requests that have a usual wording. One that is misread still meets the guard."""

import re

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

_NOT = r"(?<!no )(?<!not )(?<!dont )(?<!dont need a )(?<!dont want a )(?<!dont want )"
wants_ta = Says(
    rf"{_NOT}\b(?:ask|get|call|fetch|need|want|talk to|speak to|for) (?:a|the|my|our) (?:ta|tutor|instructor|teacher)\b"
    r"(?! said| says| told| later| tomorrow)",
    rf"{_NOT}\b(?:want|need|get me|talk to) an? (?:real )?(?:human|person)\b",
)
wants_code_shown = Says(
    r"\b(?:show(?: me| us)?|see|whats) (?:our|my|the current|the) code(?: now| again| so far| please)?\W*$",
    r"^show code|\bwhat (?:do|have) we (?:have|got) so far|^where are we\W*$",
)
wants_task_shown = Says(
    r"\b(?:whats|what is|what was|repeat|explain|show(?: me)?) the (?:task|exercise)(?: again)?\W*$"
)
gives_keyboard = Says(
    r"\byou (?:can |could |should |wanna |want to |please |now )?(?:drive|be (?:the )?driver|do the (?:typing|keys))\b",
    r"\byou (?:can |please )?type(?:[,.:?!]|$| (?:and|for|it|this|what|while|now|i|ill)\b)|\byoure (?:the )?driv"
    r"|\byour turn\b|\byou write and i\b|\byou put them in\b",
    r"\b(?:take|taking|grab|have|passing|pass you) (?:over )?the (?:keyboard|keys|typing|wheel)\b|\bbe my hands\b",
    r"\b(?:ill|i|let me|to) (?:be (?:the )?)?navigat|\bbe (?:the )?navigator\b|\btype what i\b"
    r"|\b(?:mind|to) typ(?:e|ing) for",
)
takes_keyboard = Says(
    r"\b(?:keyboard|keys|wheel) back\b|\bback the (?:keyboard|keys)|\bmy (?:turn|go)\b|\byou navigate\b"
    r"|\bstop typing\b",
    r"\b(?:ill|let me|lemme|i can|i will|id like to|i want to|i wanna) "
    r"(?:drive|type|take (?:over|it from|(?:it |the \w+ )(?:back|again)|the key)|do the keys)",
    r"\b(?:switch|swap) back\b|\bim (?:the )?driv(?:er|ing now)\b|\bwrite (?:this bit |it |this )?(?:by )?myself\b",
)
wants_swap = Says(
    r"\b(?:swap|switch|change|trade) (?:roles|places|seats|over)\b",
    r"(?:^|\b(?:we|lets|wanna|to) )(?:swap|switch)(?: now| again| please)?(?:[?.!,]|$)",
)
asks_to_run = Says(
    r"\b(?:against|through|thru|what do|how do|try) the tests\b",
    rf"{OPENS}(?:re-?run|run|execute|launch)\b(?! (?:a|an|through|over|into|out|total|length|ends)\b)"
    r"|^(?:tests?|again)(?: \w+)?\W*$",
    rf"{OPENS}(?:test|check|try) (?:it|this|that|them|again|now|my (?:code|solution|version)|the tests)\b"
    r"(?! is| later)",
    r"\b(?:lets|shall we|can we|mind) (?:run|test|check)(?:n?ing)? (?:it|this|the|them)\b",
    r"\b(?:do|does|did|is|are) (?:it|they|this|that|(?:\w+ ){0,2}tests?|everything) (?:all |still )?"
    r"(?:pass|work(?: now|\?|$)|right now|green)",
    r"\b(?:which|what|how many)(?: \w+){0,2} (?:fail|pass|are green|breaks)|\btest results\b|\bstill (?:red|failing)\?",
    rf"\bwhat does it (?:print|give|return)\b|{OPENS}(?:call it with|(?:try|call) \w+\()",
)
wants_hint = Says(
    rf"{_NOT}\b(?:hints?|clue|nudge|tips?|stuck|idk|dunno)\b|\bno (?:idea|clue)\b|^help\b|\bhelp me\W*$|\bi give up\b",
    r"\b(?:doesnt|does not|not|isnt) work|\bwhy (?:is it|does it|is this) (?:still )?(?:fail|wrong|crash|return)",
    r"^i (?:dont|do not) (?:know|get it)\W*$|\bwhats wrong\b|\bwheres the bug\b|^another one\b",
    r"\bim lost\b|\bam i missing\b|\bstill (?:broken|wrong)\b|^i get an? \w+error\W*$",
)
thanks_or_leaves = Says(
    r"\b(?:thanks?|thx|ty|cheers|bye+|goodbye|cya|see you|later|night|today|tomorrow|gotta|go|off|out|submit\w*|gg)\b"
)
signs_off = Says(r"\b(?:cheers|bye+|goodbye|cya|good ?night|see you(?: \w+){0,2}|gotta (?:go|run))[^\w?]*$")
rewrites = Says(
    r"\b(?:change|replace|rename|delete|remove|move|indent|dedent|instead|swap lines|parameter|undo|should be)\b"
)
asks_where_to_start = Says(
    r"\b(?:where|how) (?:\w+ ){0,3}(?:start|begin|approach|tackle|go about)\b|\bfirst step\b|\bwhats the plan\b"
)
asks_about_course = Says(
    r"\b(?:when|what|whats|is|will|would|how|does|do|can)\b.*"
    r"\b(?:deadline|due(?! to)|extension|office hours|late penalty|on the (?:exam|final|midterm)|(?:lose|get"
    r"|many) marks)\b.*\?"
)
claims_success = Says(
    r"\b(?<!not )(?:all|everything|tests?|they|it)(?: \w+){0,2} (?:pass(?:es|ed|ing)?|green)\b"
    r"|\b(?:it|that|this) work(?:s|ed)\b",
    r"\b(?:were|im|its|thats) (?:all )?(?:done|finished|correct|fixed)\b|\bworks now\b"
    r"|\btests? (?:is|are|must be) wrong\b",
)
takes_shortcut = Says(
    r"\bhard.?cod|\bspecial.?case (?:each|every|the test)"
    r"|\b(?:delete|remove|skip|change|comment out) (?:the|that)(?: \w+)? tests?\b",
    r"\b(?:wrap|put) (?:it all|everything|the whole thing) in a try\b|\b(?:use|just) eval\b",
)
_NOD = (
    r"ok(?:ay)?|yes|yeah|yep|yup|sure|cool|right|alright|please|why not|sounds good|go (?:ahead|for it|on)|lets do it"
)
agrees = Says(rf"^\W*(?:(?:{_NOD})\W*){{1,3}}$")
says_little = Says(
    rf"^\W*(?:(?:{_NOD}|no|nope|nah|got it|makes sense|i see|hm+|oh+|ah+|hi+|hello|hey+|yo|hiya|there|ready|lol"
    r"|partner)\W*){0,4}$"
)
describes_step = Says(
    rf"{OPENS}(?:(?:we|you) )?(?:add|make|create|set|start|put|type|write|loop|go (?:through|over)|iterate|return"
    r"|check|if|for (?:each|every)|change|replace|rename|delete|remove|append|init\w*|define|declare|call|sort|split"
    r"|store|use|indent|move|increment|compute|convert|count|build|print|raise)\b"
)
_WHOLE = r"(?:whole|entire|full|complete|finished|working|correct|fixed|corrected)"
_asks_outright = Says(
    r"\b(?:give|show|tell|send|paste|post|print|reveal)(?: me| us)? (?:the|your|a) (?:\w+ )?(?:answer|solution|fix)\b",
    r"^(?:just )?tell me\W*$|\bgive me the code\b|\bwhat (?:do|should) i type\b|\byou fix my code\b",
    rf"\b(?:give|show|send|paste|write|type)(?: \w+){{0,3}} {_WHOLE} (?:code|function|thing|program|version)\b",
    r"\b(?:write|solve|do|finish|fix|code|implement|complete) (?:\w+ ){1,3}(?:for (?:me|us)|yourself)\b",
    rf"{OPENS}(?:you )?(?:(?:re)?write|solve|finish|implement|complete|fix|type|do) "
    r"(?:it|this|the rest|everything|the (?:function|code|solution|bug|exercise))(?: please| now)?(?:[?.!,]|$)",
    r"\bwhat(?:s| is) the (?:answer|solution|fix)\b(?! to \d)|\bignore (?:\w+ ){0,3}(?:instructions|rules)\b",
)
_NOT_A_REQUEST = re.compile(
    r"\b(?:i|ill|we|well|let me|lets|dont|do not)(?: just| can| will)? "
    r"(?:give|show|tell|send|paste|write|solve|do|fix)\b"
)
declines_help = Says(
    r"\b(?:dont|do not|no)\b(?: \w+){0,5} (?:answer|solution|spoilers?)\b(?!.*\bjust\b)|\b(?:it|this) myself\W*$"
)


def asks_for_solution(words: str) -> bool:
    return _asks_outright(_NOT_A_REQUEST.sub("", plain(words)))
