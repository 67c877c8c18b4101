tags: [rust, easy, bug]
