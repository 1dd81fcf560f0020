import pytest

from bot.analysis.pseudonyms import Pseudonyms

PEOPLE = [
    (1, {"Zoë O'Neil (she/her)", "zoe_99"}),
    (2, {"Will Park"}),
    (3, {"王小明"}),
    (4, {"Student 4"}),
    (5, {"Don Page"}),
    (None, {"Gita Rao"}),
]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Zoë O'Neil's test", "Speaker1's test"),
        ("thanks ZOE, zoe\u0308 and @zoe_99!", "thanks Speaker1, Speaker1 and Speaker1!"),
        ("@Will_Park Can you ask Will Park?", "Speaker2 Can you ask Speaker2?"),
        ("she will ask park", "she will ask Speaker2"),
        ("I don't see the page, Don", "I don't see the page, [name]"),
        ("ask gita rao or @Somebody Else about it @here", "ask [name] or [name] about it @here"),
        ("请问王小明在吗", "请问Speaker3在吗"),
        ("Student 4 is a student in Week 4", "Speaker4 is a student in Week 4"),
        ("mail z.o'neil+cs@uni.example.edu.", "mail [email]."),
        ("see https://github.com/wpark/x, or gitlab.com/wpark", "see [link], or [link]"),
        ("push to zoe2_branch", "push to Speaker1_branch"),
    ],
)
def test_names_mentions_and_addresses_are_replaced(written, shown):
    pseudonyms = Pseudonyms(PEOPLE)
    assert [pseudonyms.of(student) for student in (1, 2, 3, 4)] == ["Speaker1", "Speaker2", "Speaker3", "Speaker4"]
    assert pseudonyms.text(written, team={1, 2, 3, 4}) == shown


def test_a_name_that_two_teammates_share_points_at_neither():
    pseudonyms = Pseudonyms([(1, {"Ana Lee"}), (2, {"Ana Ek"})])
    assert pseudonyms.text("hi Ana", team={1, 2}) == "hi [name]"
    assert pseudonyms.text("hi Ana", team={2}) == "hi Speaker1"
