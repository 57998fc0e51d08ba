"""The word-by-word loop, its two methods, and what is saved of them."""
