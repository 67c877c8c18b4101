tags: [rust, medium, compile]
