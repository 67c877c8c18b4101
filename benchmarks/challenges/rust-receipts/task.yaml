tags: [rust, medium, trap]
