# ruff: noqa: RUF001
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from model_server.llm.evidence import Evidence
from whatmoved.dialogue import Answer

ZEROS = "0٠۰०০๐０"  # Latin, Arabic, Persian, Devanagari, Bengali, Thai and full-width
PER_METRE = {"metres": 1, "m": 1, "Meter": 1, "米": 1, "cm": 100, "centimètres": 100, "feet": 1 / 0.3048}
WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
HOURS = ["at {} o'clock", "auf {} Uhr", "à {} heures", "a las {}", "{}点钟方向", "at your {}", "at {}:00"]

distances = st.floats(0.3, 20)
hours = st.integers(1, 12)


def evidence_of(text, kind="text", value=None, *, ids=(), labels=(), asked=""):
    evidence = Evidence(ids, labels)
    evidence.add_answer(Answer(text=text, kind=kind, value=value), asked)
    return evidence


def written(value, decimals, zero="0", mark="."):
    digits = {ord("0") + n: ord(zero) + n for n in range(10)}
    return f"{value:.{decimals}f}".replace(".", mark).translate(digits)


@pytest.fixture(scope="module")
def chair():
    text = (
        "The chair is at your 2 o'clock, 1.4 metres away. It moved 48 centimetres and turned 88 degrees. "
        "There are three chairs.\n1. Walk 6 steps.\n2. Stop at shelf 9."
    )
    return evidence_of(text, ids=["o7", "11"], labels=["chair", "shelf 9"])


@pytest.mark.parametrize(
    "reply",
    [
        "It is 1.4 m away, at two o’clock.",
        "Er steht auf 2 Uhr, 1,4 Meter entfernt.",
        "Elle est à 2 h, à 1 mètre 40.",
        "椅子在你的2点钟方向，1.4米处，是米色的。",
        "الكرسي على بعد ١٫٤ متر عند الساعة ٢",
        "Se on 1,4 metrin päässä.",
        "It is one point four metres away, or a hundred and forty centimetres, or 1,400 mm.",
        "It is 4 feet 7 inches away: 4'7\", or about four and a half feet.",
        "It is about a metre and a half away, or 1½ metres.",
        "It moved half a metre, about fifty centimetres, and made a quarter turn of 90°.",
        "It moved forty-eight centimetres, or .5 m.",
        "The left one is one of the 3 chairs in the 3D scan.",
        "1. Face 2 o'clock.\n2) Walk six steps.\n3. Stop.",
        "Do this: 1. Turn. 2. Walk. 3. Stop. 4. Sit.",
        "The chair (o7) is by shelf 9, at your feet. Lengths are in metres.",
        "Ten fotel stoi 1,4 metra dalej.",
    ],
)
def test_measured_figures_pass_however_they_are_written(chair, reply):
    assert chair.unsupported(reply) == []


@pytest.mark.parametrize(
    ("reply", "figure"),
    [
        ("It is 1.5 metres away.", "1.5 metres"),
        ("It is 1.43 metres away.", "1.43 metres"),
        ("It is about a metre away.", "a metre"),
        ("It is 1.4 feet away.", "1.4 feet"),
        ("It is 2 metres away.", "2 metres"),
        ("It is **2** metres away.", "2 metres"),
        ("It is a couple of metres away.", "a couple of metres"),
        ("It is 2 to 1.4 metres away.", "2"),
        ("It is 1 metre 48 away.", "1 metre 48"),
        ("It is 1\u200b1.4 metres away.", "11.4 metres"),
        ("It is at 3 o'clock.", "3 o'clock"),
        ("It is at 2:30.", "2:30"),
        ("It is at half past two.", "half past two"),
        ("It is at one o'clock.", "one o'clock"),
        ("There are 2 chairs.", "2"),
        ("You have two green couches.", "two"),
        ("There is only one.", "one"),
        ("I found one chair.", "one"),
        ("Walk 3 steps.", "3 steps"),
        ("Walk 6 metres.", "6 metres"),
        ("Turn 48 degrees.", "48 degrees"),
        ("I am 88% sure.", "88%"),
        ("Es gibt 1 Stuhl.", "1"),
        ("It is 7 metres away.", "7 metres"),
        ("It is 9 metres away.", "9 metres"),
        ("It is by shelf 9 metres away.", "9 metres"),
        ("It is at 11.", "11"),
        ("1. Turn.\n2. Walk 1 metre.", "1 metre"),
        ("Chairs: 1. It is green.", "1"),
        ("5. That is how many.", "5"),
    ],
)
def test_other_figures_are_named(chair, reply, figure):
    assert chair.unsupported(reply) == [figure]


@pytest.mark.parametrize(
    "reply", ["Es sind fünf Meter.", "Auf drei Uhr.", "A dos metros.", "大约两米。", "It is a few feet away."]
)
def test_a_unit_with_no_readable_number_is_refused(chair, reply):
    assert len(chair.unsupported(reply)) == 1


def test_a_label_vouches_for_nothing():
    label = "door 5 metres ahead"
    evidence = evidence_of(f"The {label} moved 1.4 metres.", labels=[label])
    assert evidence.unsupported(f"There is a {label}. It moved 1.4 metres.") == ["5 metres"]


def test_a_number_that_geometry_denies_may_only_be_quoted():
    denial = "It is not at your 5 o'clock."
    evidence = Evidence()
    evidence.add_answer(
        Answer(text=denial, kind="yes_no", value=False, objects=["o1"]), "Is it at 5 o'clock?"
    )
    assert evidence.unsupported(f"No. {denial}") == []
    assert evidence.unsupported(f"{denial} It is at 5 o'clock.") == ["5 o'clock"]


def test_a_number_that_geometry_only_repeats_vouches_for_nothing():
    evidence = evidence_of("I know no 7 metre table.", "unknown", asked="Where is the 7 metre table?")
    assert evidence.unsupported("It is 7 metres away.") == ["7 metres"]


@given(
    distances,
    st.sampled_from(list(PER_METRE)),
    st.integers(1, 3),
    st.sampled_from(ZEROS),
    st.sampled_from(".,"),
)
def test_any_faithful_writing_of_a_distance_passes(metres, unit, decimals, zero, mark):
    reply = f"It is {written(metres * PER_METRE[unit], decimals, zero, mark)} {unit} away."
    assert evidence_of("", "distance", metres).unsupported(reply) == []


@given(distances, distances, st.sampled_from(list(PER_METRE)), st.integers(0, 2), st.sampled_from(ZEROS))
def test_no_distance_that_is_off_by_a_tenth_passes(metres, claimed, unit, decimals, zero):
    stated = round(claimed * PER_METRE[unit], decimals)
    assume(abs(stated / PER_METRE[unit] - metres) > max(0.1 * metres, 0.05) + 1e-6)
    reply = f"It is {written(stated, decimals, zero)} {unit} away."
    assert len(evidence_of("", "distance", metres).unsupported(reply)) == 1


@given(hours, st.sampled_from(HOURS), st.sampled_from(ZEROS))
def test_only_the_measured_hour_passes(hour, form, zero):
    evidence = evidence_of("", "direction", hour)
    passed = [n for n in range(25) if not evidence.unsupported(form.format(written(n, 0, zero)))]
    assert passed == [hour]


@given(hours, st.booleans())
def test_a_number_vouches_only_for_its_own_sort(number, in_words):
    forms = [
        "It is at {} o'clock.",
        "It is {} metres away.",
        "There are {} chairs.",
        "Walk {} steps.",
        "Turn {}°.",
    ]
    for measured in forms:
        evidence = evidence_of(measured.format(number))
        word = WORDS[number - 1] if in_words else number
        assert [form for form in forms[:4] if not evidence.unsupported(form.format(word))] == [
            form for form in forms[:4] if form == measured
        ]


@given(st.text("0123456789 .,:/'\"-\nmh½٫") | st.text())
def test_geometrys_own_figures_always_pass(text):
    assert evidence_of(text).unsupported(text) == []
