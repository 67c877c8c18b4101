tags: [rust, hard, multi-file]
