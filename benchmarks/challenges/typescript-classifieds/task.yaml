setup: npm ci
tags: [typescript, medium, multi-file]
