import { Reading } from "./reading";

/** The line on the kitchen display, with the steady wind: "12.5 C, wind 8 km/h". */
export function display(reading: Reading): string {
  return `${reading.celsius.toFixed(1)} C, wind ${Math.round(reading.windSpeed)} km/h`;
}
