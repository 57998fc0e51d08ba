from template_lens.results.findings import CHECKED_ROLES as CHECKED_ROLES
from template_lens.results.findings import accuracy as accuracy
