setup: npm ci
tags: [typescript, easy, bug]
