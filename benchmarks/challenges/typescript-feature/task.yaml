setup: npm ci
tags: [typescript, easy, feature]
