import { useState } from "react";
import { Notice } from "@/components/Frame";
import { ENDINGS } from "@/components/report/endings";
import { Plot } from "@/components/report/Plot";
import { Card, Panel } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import { Shortened } from "@/components/ui/more";
import { ToggleGroup } from "@/components/ui/toggle-group";
import type { PodReport, Snapshot } from "@/lib/contract";
import { read, type Session } from "@/lib/gateway";
import { ago, lasting } from "@/lib/time";
import { useLoaded } from "@/lib/useLoaded";

const SPANS = { "1": "Day", "7": "Week", "30": "Month", "365": "Year" };
const MOST_ROWS = 10;

const counted = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** How the cards ended. It is asked for again when more than a save has happened. */
export function Report({ snapshot, session }: { snapshot: Snapshot; session: Session }) {
  const [days, setDays] = useState<keyof typeof SPANS>("7");
  const query = `seconds=${Number(days) * 86_400}&offset=${-new Date().getTimezoneOffset()}`;
  const news = [snapshot.graph.activity.find(({ kind }) => kind !== "editing")?.id, snapshot.cards.length];
  const { value, failure } = useLoaded(() => read<PodReport>(session, `report?${query}`), `${query} ${news}`);
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="text-muted-foreground">How the cards about changes ended, from what git really did.</p>
        <ToggleGroup label="How far back" options={SPANS} value={days} onChange={setDays} />
      </div>
      <Problem>{failure?.message ?? null}</Problem>
      {value ? <Figures report={value} /> : !failure && <Notice title="Loading…" />}
    </div>
  );
}

function Figures({ report }: { report: PodReport }) {
  const { tally, warned, files, cards, missed, unjudged, cut } = report;
  const several = new Set([...cards, ...missed].map(({ repo }) => repo)).size > 1;
  const name = ({ repo, path }: { repo: string; path: string }) => (several ? `${repo}: ${path}` : path);
  const answers = (answer: string) => cards.filter((card) => card.answer === answer).length;
  return (
    <>
      <ul aria-label="Endings" className="grid grid-cols-[repeat(auto-fit,minmax(min(9rem,100%),1fr))] gap-3">
        {ENDINGS.map(({ key, name, means, colour }) => (
          <li key={key} className="grid">
            <Card className="py-3">
              <p className="text-2xl font-semibold tabular-nums">{tally[key].toLocaleString("en")}</p>
              <p className="font-medium">
                <span className={`mr-1.5 inline-block size-2.5 rounded-xs ${colour}`} />
                {name}
              </p>
              <p className="text-xs text-muted-foreground">{means}</p>
            </Card>
          </li>
        ))}
      </ul>
      <Panel title="Warning time">
        {warned ? (
          <p>
            The {counted(warned.cards, "card")} whose work was merged came <strong>{lasting(warned.median)}</strong>{" "}
            before that
            {warned.cards > 1 && ` (the median; from ${lasting(warned.shortest)} to ${lasting(warned.longest)})`}.
          </p>
        ) : (
          <p>No card's work was merged in this time.</p>
        )}
        <p className="mt-1 text-xs text-muted-foreground">
          Members accepted {answers("accepted")} of these cards and dismissed {answers("dismissed")}.
          {unjudged > 0 &&
            ` Not counted: ${counted(unjudged, "card")} that no merge can prove right or wrong, such as those about tasks or screens.`}
          {cut && " There were too many to read, so this goes back less far than you asked."}
        </p>
      </Panel>
      <Plot {...report} />
      <div className="grid grid-cols-1 items-start gap-3 wide:grid-cols-3">
        <Rows
          title="Files that collide most"
          rows={files.map((file) => [
            name(file),
            `${counted(file.cards, "card")}${file.missed ? `, ${file.missed} missed` : ""}`,
          ])}
        />
        <Rows
          title="Missed conflicts"
          rows={missed.map((one) => [
            name(one),
            `in a ${one.operation}, ${ago(one.at)}${one.recorded ? "; known, but kept quiet" : ""}`,
          ])}
        />
        <Rows
          title="Cards"
          rows={cards.map((card) => [
            name(card) + (card.paths.length > 1 ? ` and ${card.paths.length - 1} more` : ""),
            `${ENDINGS.find(({ key }) => key === (card.ended ?? "open"))?.name.toLowerCase()}; raised ${ago(card.at)}`,
          ])}
        />
      </div>
    </>
  );
}

function Rows({ title, rows }: { title: string; rows: [string, string][] }) {
  const items = rows.map(([what, detail], place) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the rows hold no state, and two may read alike
    <li key={place} className="flex flex-wrap items-baseline justify-between gap-x-3">
      <span className="min-w-0">{what}</span> <span className="text-xs text-muted-foreground">{detail}</span>
    </li>
  ));
  return (
    <Panel title={title}>
      {rows.length === 0 && <p className="text-muted-foreground">None in this time.</p>}
      <Shortened items={items} most={MOST_ROWS} className="space-y-1" />
    </Panel>
  );
}
