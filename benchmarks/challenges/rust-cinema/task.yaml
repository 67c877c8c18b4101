tags: [rust, medium, feature]
