import { Reading } from "./reading";

/** The day's mean temperature, or null if there is none. */
export function meanTemperature(readings: Reading[]): number | null {
  const values = readings.map((reading) => reading.celsius);
  if (values.length === 0) {
    return null;
  }
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Whether the temperature fell to zero or below. */
export function hadFrost(readings: Reading[]): boolean {
  return readings.some((reading) => reading.celsius <= 0);
}

/** The highest wind speed, however brief. It is 0 for a day with no readings. */
export function strongestWind(readings: Reading[]): number {
  return Math.max(0, ...readings.map((reading) => reading.windSpeed));
}
