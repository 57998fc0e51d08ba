# A task for lm-evaluation-harness. It reads variants.jsonl, an export, from the current folder.
#
#   lm_eval --model MODEL --include_path examples/harness --tasks variants \
#       --log_samples --output_path logs
#   template-lens run logs/*/samples_variants_*.jsonl --analysis answers --answers given \
#       --output runs/graded
#
# The log keeps each line's id and parent, which pair a variant with its original.
task: variants
dataset_path: json
dataset_kwargs:
  data_files:
    test: variants.jsonl
test_split: test
output_type: generate_until
description: "{{system + '\n\n' if system else ''}}"
doc_to_text: "{{prefix}}Question: {{question}}\nAnswer:"
doc_to_target: solution
generation_kwargs:
  until: ["Question:"]
  do_sample: false
  max_gen_toks: 512
# A rough score for the harness's own table. Template Lens grades the whole replies.
filter_list:
  - name: last-number
    filter:
      - function: regex
        regex_pattern: '(-?\d[\d,]*(?:\.\d+)?)'
        group_select: -1
      - function: take_first
metric_list:
  - metric: exact_match
    aggregation: mean
    higher_is_better: true
    regexes_to_ignore: [","]
metadata:
  version: 1
