import { Glyph } from "@/components/graph/marks";
import { Card, CardTitle } from "@/components/ui/card";
import type { Snapshot } from "@/lib/contract";
import { inWords } from "@/lib/uncompared";

/** The clearest risk path in words, for someone with ten seconds. */
export function StoryStrip({ snapshot }: { snapshot: Snapshot }) {
  const { story } = snapshot.graph;
  const doubt = inWords(snapshot.uncompared);
  // The story is the whole pod's, and so leaves out my own conflicts with the main branch.
  const mine = snapshot.cards
    .map((card) => card.intervention)
    .find(({ kind, severity }) => kind === "main" && severity === "critical");
  const happened = story?.happened ?? (mine && `Your work in ${mine.path} conflicts with the main branch.`);
  const did = story?.did ?? (mine && "Told you alone, to rebase on main.");
  const clear =
    snapshot.unseen.length > 0 ? "Nothing overlaps in the work that is reported." : "No one's work overlaps.";
  const parts = [
    ["collision", "What happened", happened ?? (doubt ? `No overlap was found, but ${doubt}.` : clear)],
    [
      "intervention",
      "What Podmate did",
      did ??
        (snapshot.unseen.some(({ why }) => why === "paused") ? "Kept watch." : "Kept watch, and interrupted no one."),
    ],
    ["engineer", "What it learned", story?.learned ?? "Nothing yet: it learns when someone answers a card."],
  ] as const;
  return (
    <Card
      aria-label="Story"
      className="grid grid-cols-3 divide-x p-0 narrow:grid-cols-1 narrow:divide-x-0 narrow:divide-y"
    >
      {parts.map(([kind, title, text]) => (
        <div key={title} className="min-w-0 px-4 py-3">
          <CardTitle className="mb-1 flex items-center gap-1.5">
            <Glyph kind={kind} /> {title}
          </CardTitle>
          <p key={text} className="fade text-[0.9375rem] leading-snug font-medium">
            {text}
          </p>
          {kind === "collision" && happened && doubt && (
            <p className="mt-1 text-amber-800">Not known to be clear: {doubt}.</p>
          )}
        </div>
      ))}
    </Card>
  );
}
