import pytest

from template_lens.text.grading.grade import grade
from template_lens.text.thinking import thinking_length


@pytest.mark.parametrize(
    ("reply", "solution", "final", "right"),
    [
        ("She has 14 + 23 = 37 marbles.", "37", "37", True),
        ("She has 37 marbles after winning 23.", "37", "37", True),
        ("It is 37. No, it is 38.", "37", "38", False),
        ("So 37.\n#### 1,250\nCheck with 3.", "1250", "1,250", True),
        ("#### Step 1\nAdd them.\n#### 2. Finish\nWe get 37.", "37", "37", True),
        (r"Thus \boxed{\frac{3}{4}}, from 8 steps.", "0.75", "3/4", True),
        (r"$\boxed{1{,}000}$", "$1,000", "1,000", True),
        ("The answer (arabic number) is 10. I used 2 steps.", "10.0", "10", True),
        ("The answer is 30 + 7 = 37 for 2 people.", "37", "37", True),
        ("**Answer:**\n\n$4.50", "4.5", "4.50", True),
        ("It falls to -5 degrees.", "-5", "-5", True),
        ("It falls to -5 degrees.", "5", "-5", False),
        ("Read pages 3-5.", "5", "5", True),
        ("She ran 2 1/2 miles.", "2.5", "2 1/2", True),
        ("About 0.67 cups.", "0.6666666666666666", "0.67", True),
        ("About 0.7 cups.", "0.6666666666666666", "0.7", False),
        ("It costs 10.23.", "10.22", "10.23", False),
        ("It is 1000001.", "1000000", "1000001", False),
        ("That is 25% of them.", "0.25", "25%", True),
        ("She has twelve. I hope this one helps!", "12 apples", "twelve", True),
        ("It is 37.\n\nQuestion: What is 2 + 2?\nAnswer: 4", "37", "37", True),
        ("I do not know.", "37", None, False),
        ("", "37", None, False),
        ('The answer is "nytc". Done.', "NYTC", '"nytc"', True),
        ("Answer: Take each last letter. We get nytc.", "nytc", "We get nytc.", True),
        ("Answer: Hana has 14 marbles. She ends with 37.", "37", "37", True),
        ("The result is 5. Then 5 * 2 = 10.", "10", "10", True),
        ("The answer is 246 times 4, which equals 984.", "984", "984", True),
        ("It is 37. That is after the twenty-three that she won.", "37", "37", True),
        ("So we get ytge.", "nytc", "So we get ytge.", False),
        ("Yes, Rex is a gorpus. All are.", "yes", "Yes, Rex is a gorpus", True),
        ("The answer is x + 1.", "x", "x + 1", False),
    ],
)
def test_grade(reply, solution, final, right):
    assert grade(reply, solution, "Hana has 14 marbles and wins 23.") == (final, right)


@pytest.mark.parametrize(
    ("answer", "context", "reply"),
    [
        ("<think>1</think>2", "", "2"),
        ("1</think>2", "assistant\n<think>\n", "2"),
        ("\n<think>never done", "", ""),
        ("never done", "assistant\n<think>\n", ""),
        ("plain", "<think>\n</think>\n", "plain"),
    ],
)
def test_the_reply_follows_the_thinking(answer, context, reply):
    assert answer[thinking_length(answer, context) :] == reply
