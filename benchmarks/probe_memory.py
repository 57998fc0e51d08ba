"""The peak memory of `probe` at 100 and at 1,000 variants, each in a process of its own.

The default model is tiny and has a wide vocabulary, so that its weights hide nothing: holding
every distribution of 1,000 variants would take 11.6 GB.

    python -m benchmarks.probe_memory [--model NAME]
"""

import argparse
import resource
import subprocess
import sys
import time

COUNTS = (100, 1_000)
VOCABULARY = 50_000
TARGET = 1.5


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def measure(model_name: str | None, variants: int) -> None:
    import template_lens as tl
    from tests.support import tiny_model

    model = tl.load_model(model_name) if model_name else tiny_model(vocab_size=VOCABULARY)
    probe = tl.probe
    before, started = peak_megabytes(), time.process_time()
    probe(model, "last-letter", variants=variants)
    print(before, peak_megabytes(), time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="a pretrained model, in place of the tiny one")
    parser.add_argument("--child", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        measure(arguments.model, arguments.child)
        return
    peaks = []
    for count in COUNTS:
        command = [
            sys.executable,
            "-m",
            "benchmarks.probe_memory",
            *sys.argv[1:],
            f"--child={count}",
        ]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        before, peak, seconds = map(float, output.split())
        peaks.append(peak)
        print(
            f"{count:>5} variants: peak {peak:.0f} MB ({before:.0f} MB before), {seconds:.0f} CPU s"
        )
    print(f"Ratio: {peaks[1] / peaks[0]:.2f} (target: at most {TARGET})")
    sys.exit(peaks[1] > TARGET * peaks[0])


if __name__ == "__main__":
    main()
