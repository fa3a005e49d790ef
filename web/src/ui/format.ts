// biome-ignore format: one line
const UNITS = [["year", 365 * 86_400], ["month", 30 * 86_400], ["day", 86_400], ["hour", 3600], ["minute", 60]] as const;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export const formatCount = new Intl.NumberFormat("en").format;
export const formatShare = new Intl.NumberFormat("en", { style: "percent" }).format;

export const formatDate = (iso: string): string => new Date(iso).toLocaleDateString("en", { dateStyle: "medium" });

export const formatTime = (iso: string): string =>
  new Date(iso).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function formatAge(iso: string): string {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;
