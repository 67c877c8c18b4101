CREATE TABLE plans (
    id INTEGER PRIMARY KEY,
    free_minutes INTEGER NOT NULL,
    per_minute INTEGER NOT NULL,
    daily_cap INTEGER NOT NULL
);

CREATE TABLE riders (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    plan INTEGER NOT NULL REFERENCES plans
);

CREATE TABLE rides (
    rider INTEGER NOT NULL REFERENCES riders,
    day TEXT NOT NULL, -- such as 2024-06-30
    minutes INTEGER NOT NULL
);

CREATE INDEX rides_by_rider ON rides (rider);
CREATE INDEX rides_by_day ON rides (day);
