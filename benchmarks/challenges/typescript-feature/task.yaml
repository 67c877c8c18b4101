setup: npm ci
