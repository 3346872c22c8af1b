import { ENDINGS, total } from "@/components/report/endings";
import { Panel } from "@/components/ui/card";
import type { Period, PodReport } from "@/lib/contract";

const FORMATS: Record<PodReport["step"], Intl.DateTimeFormatOptions> = {
  hour: { weekday: "short", hour: "2-digit", minute: "2-digit" },
  day: { weekday: "short", day: "numeric", month: "short" },
  week: { day: "numeric", month: "short", year: "numeric" },
};

/** Stacked bars. Each has its numbers in words too, so that nothing rests on colour. */
export function Plot({ step, periods }: PodReport) {
  const most = Math.max(1, ...periods.map(({ tally }) => total(tally)));
  const when = (period?: Period) => period && new Date(period.start).toLocaleString("en-GB", FORMATS[step]);
  const inWords = (period: Period) => {
    const some = ENDINGS.filter(({ key }) => period.tally[key] > 0);
    return `${when(period)}: ${some.map(({ key, name }) => `${period.tally[key]} ${name.toLowerCase()}`).join(", ") || "none"}`;
  };
  return (
    <Panel title={`By ${step}`}>
      <p className="border-b border-dashed text-xs text-muted-foreground">{most.toLocaleString("en")}</p>
      <ol className="flex h-40 items-end gap-px border-b wide:gap-1">
        {periods.map((period) => (
          <li
            key={period.start}
            title={inWords(period)}
            aria-label={inWords(period)}
            className="flex h-full min-w-0 flex-1 flex-col-reverse hover:bg-muted"
          >
            {ENDINGS.map(({ key, colour }) => (
              <div
                key={key}
                className={`mx-auto w-full max-w-16 ${colour}`}
                style={{ height: `${(100 * period.tally[key]) / most}%` }}
              />
            ))}
          </li>
        ))}
      </ol>
      <p className="mt-1 flex justify-between gap-4 text-xs text-muted-foreground">
        <span>{when(periods[0])}</span>
        <span className="text-right">{when(periods.at(-1))}</span>
      </p>
    </Panel>
  );
}
