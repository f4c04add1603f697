const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (number: number) => whole.format(number);
export const compact = (number: number) => (number >= 1 && number < 1000 ? brief : short).format(number);
export const counted = (number: number, noun: string) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

const units = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1000],
] as const;

/** In at most two units: `1.5 ms`, `12.3 s`, `3m 20s`. */
export function duration(milliseconds: number): string {
  if (milliseconds < 999.5) return `${brief.format(Math.round(milliseconds * 100) / 100)} ms`;
  if (milliseconds < 60_000) return `${brief.format(milliseconds / 1000)} s`;
  const first = units.findIndex(([, size]) => milliseconds >= size);
  let rest = milliseconds;
  const parts = units.slice(first, first + 2).map(([unit, size]) => {
    const number = Math.floor(rest / size);
    rest -= number * size;
    return number > 0 ? `${number}${unit}` : "";
  });
  return parts.join(" ").trim();
}

export const between = (from: string, to: string) => Math.max(0, Date.parse(to) - Date.parse(from));

/** `3m ago` or `in 2d`. */
export function relative(time: string): string {
  const ahead = Date.parse(time) - Date.now();
  const unit = units.find(([, size]) => Math.abs(ahead) >= size);
  if (!unit) return "now";
  const amount = `${Math.round(Math.abs(ahead) / unit[1])}${unit[0]}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}

/** `missing_evidence` and `rollbackOrder` become `Missing evidence` and `Rollback order`. */
export function words(name: string): string {
  const spaced = name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
