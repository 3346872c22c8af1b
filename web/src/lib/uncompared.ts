import type { Uncompared } from "@/lib/contract";

/** What could not be compared, as part of a sentence. Empty if there is nothing. */
export function inWords({ files, checkouts, behind }: Uncompared): string {
  const parts = [
    files > 0 && `${files.toLocaleString("en")} ${files === 1 ? "file" : "files"} could not be compared`,
    checkouts === 1 && "1 checkout has work that is not in its report",
    checkouts > 1 && `${checkouts} checkouts have work that is not in their reports`,
    behind === "late" && "the server is behind, so the latest work is not shown",
    behind === "failed" && "the server could not store some of this pod's work",
  ];
  return parts.filter(Boolean).join(" and ");
}
