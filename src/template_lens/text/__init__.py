"""Words, numbers, slots, problems and stencils. Nothing here imports torch."""
