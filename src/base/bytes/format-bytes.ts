const UNITS = 'KMGTP';

/** A size as INFO shows it to people: "512B", "1.50M". */
export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  const power = Math.min(UNITS.length, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** power).toFixed(2)}${UNITS[power - 1]}`;
}
