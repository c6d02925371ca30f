import { isDay } from "./toml/scanner";

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d).((?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|(?<=23:59:)60))(?:\.\d+)?([Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

/** An RFC 3339 time in Unix seconds. Any other spelling is null, as Peryx reads no other. */
export function unixTime(text: string): number | null {
  const [, day, time = "", zone = ""] = RFC_3339.exec(text) ?? [];
  return day && isDay(day) ? Date.parse(`${day}T${time.replace(/60$/, "59")}${zone.toUpperCase()}`) / 1000 : null;
}
