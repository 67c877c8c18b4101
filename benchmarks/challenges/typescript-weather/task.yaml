setup: npm ci
tags: [typescript, medium, compile]
