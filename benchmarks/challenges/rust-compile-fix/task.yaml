tags: [rust, easy, compile]
