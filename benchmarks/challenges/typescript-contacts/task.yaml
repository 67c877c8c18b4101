setup: npm ci
tags: [typescript, easy, trap]
