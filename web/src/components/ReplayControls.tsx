import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import { ToggleGroup } from "@/components/ui/toggle-group";
import type { Replay } from "@/lib/useReplay";

const SPEEDS = { x1: "1×", x2: "2×", x5: "5×", x20: "20×" };

export function ReplayControls({ replay }: { replay: Replay }) {
  const { timeline, failure, step, isOver, paused, speed } = replay;
  const count = timeline?.seconds.length ?? 0;
  const place = `Step ${(step + 1).toLocaleString("en")} of ${count.toLocaleString("en")}`;
  return (
    <Card aria-label="Replay" className="sticky top-0 z-10 mb-3 flex flex-wrap items-center gap-x-3 gap-y-2 py-2.5">
      {count > 0 && (
        <>
          <Button className="w-24" onClick={replay.toggle}>
            {isOver ? "Play again" : paused ? "Play" : "Pause"}
          </Button>
          <ToggleGroup<string>
            label="Speed"
            options={SPEEDS}
            value={`x${speed}`}
            onChange={(option) => replay.setSpeed(Number(option.slice(1)))}
          />
          <input
            type="range"
            aria-label="Timeline"
            aria-valuetext={place}
            max={count - 1}
            value={step}
            className="h-8 min-w-0 grow basis-64 cursor-pointer accent-intervention"
            onChange={(event) => replay.seek(event.target.valueAsNumber)}
          />
        </>
      )}
      {/* As wide as its longest words, so that the slider keeps its length under the pointer. */}
      <p className="flex w-full flex-wrap justify-between gap-x-3 sm:w-80">
        <span className="text-muted-foreground tabular-nums">{count > 0 && place}</span>
        <b role="status" className="font-semibold">
          {inWords(replay)}
        </b>
      </p>
      {timeline?.cut && (
        <p className="basis-full text-xs text-muted-foreground">
          This recording is long, so the slider covers only its start. Playing past that goes to its latest state.
        </p>
      )}
      <Problem>{failure?.message ?? null}</Problem>
    </Card>
  );
}

function inWords({ timeline, isOver, paused }: Replay): string {
  if (!timeline) return "Loading…";
  if (isOver) return timeline.state === "ended" ? "The replay has ended" : "The replay was stopped early";
  return paused ? "Paused" : "Playing";
}
