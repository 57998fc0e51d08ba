from template_lens.results.kinds import Answers as Answers
