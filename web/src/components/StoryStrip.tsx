import { Glyph } from "@/components/graph/marks";
import { Card, CardTitle } from "@/components/ui/card";
import type { PodGraph } from "@/lib/contract";

/** The clearest risk path in words, for someone with ten seconds. */
export function StoryStrip({ story }: { story: PodGraph["story"] }) {
  const parts = [
    ["collision", "What happened", story?.happened ?? "No one's work overlaps."],
    ["intervention", "What Podmate did", story?.did ?? "Kept watch, and interrupted no one."],
    ["engineer", "What it learned", story?.learned ?? "Nothing yet: it learns when someone answers a card."],
  ] as const;
  return (
    <Card aria-label="Story" className="grid p-0 max-md:divide-y md:grid-cols-3 md:divide-x">
      {parts.map(([kind, title, text]) => (
        <div key={title} className="min-w-0 px-4 py-3">
          <CardTitle className="mb-1 flex items-center gap-1.5">
            <Glyph kind={kind} /> {title}
          </CardTitle>
          <p key={text} className="fade text-[15px] leading-snug font-medium">
            {text}
          </p>
        </div>
      ))}
    </Card>
  );
}
