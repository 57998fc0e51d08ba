"""The library reader of maths, and the process that bounds it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from sympy import Function, Interval, Rational, pi, sqrt, symbols

from template_lens.text.bounded import Unfinished, bounded
from template_lens.text.symbolic import read

x, d, big_r, big_i = symbols("x d R I")
f, g = Function("f"), Function("g")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("3(4)", 12),
        (r"2\left(\frac{1}{3}\right)", Rational(2, 3)),
        (r"-2\frac12", Rational(-5, 2)),
        (r"2\binom52", 20),
        ("x^2(x+1)^3", x**2 * (x + 1) ** 3),
        (r"\pi(3)^2", 9 * pi),
        ("2f(g(x+1))^2", 2 * f(g(x + 1)) ** 2),
        ("f(2.5) + f(1,200)", f(Rational(5, 2)) + f(1, 200)),
        ("f^{-1}(2)", Function("finverse")(2)),
        (r"d \cdot 3 + I R", 3 * d + big_i * big_r),
        ("0.5", Rational(1, 2)),
        ("101_2", 5),
        ("1,000 + 2^10", 2024),
        ("(14,320)", Interval.open(14, 320)),
        ("√2 × sqrt(3) x²", sqrt(6) * x**2),
        (r"12.5\% + 0.1", Rational(9, 40)),
    ],
)
def test_text_is_read_as_it_is_meant(text, meaning):
    assert sympy.simplify(read(text).doit()) == meaning


def test_degrees_are_kept_or_turned_to_radians():
    assert read(r"30^\circ") == 30
    assert read(r"\sin 30^\circ", degrees=True).doit() == Rational(1, 2)


@pytest.mark.parametrize("text", ["__import__('os').getpid()", "2 +", "", "1+" * 400 + "1"])
def test_what_is_no_maths_is_not_read(text):
    assert read(text) is None


def test_work_past_a_limit_is_ended_and_the_next_is_served():
    with pytest.raises(Unfinished, match=r"over 0\.1 s"):
        bounded("builtins:pow", 9, 9**8, seconds=0.1)
    with pytest.raises(Unfinished, match="ValueError"):
        bounded("builtins:int", "x")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda n: bounded("builtins:abs", -n), range(20))) == [*range(20)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_bounded():
    with pytest.raises(Unfinished, match="MB"):
        bounded("builtins:bytearray", 10**9)


def test_a_script_with_no_guard_runs_once_and_imports_no_sympy(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\nfrom template_lens.text.bounded import bounded\n"
        "print(bounded('template_lens.text.symbolic:read', '2 +'), 'sympy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "None False\n"
