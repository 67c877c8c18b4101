setup: npm ci
tags: [typescript, medium, trap]
