import { Button } from "@/components/ui/button";
import type { RoomStatus, Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";
import { useSound } from "@/lib/useSound";

interface Props {
  session: Session;
  snapshot: Snapshot;
  room: RoomStatus | null;
}

export function SoundToggle({ session, snapshot, room }: Props) {
  const { muted, allowed, toggle } = useSound(session, snapshot, room);
  const title = `Podmate speaks your urgent cards, once each${allowed ? "" : ", after your first click on this page"}`;
  return (
    <Button variant="outline" className="gap-1.5" title={title} onClick={toggle}>
      <svg aria-hidden="true" viewBox="0 0 16 16" className="size-4 fill-none stroke-current stroke-[1.4]">
        <path d="M1.5 6v4H4l3.5 3V3L4 6z" strokeLinejoin="round" />
        <path d={muted ? "M10.5 6l4 4m0-4l-4 4" : "M10 5.5a3.5 3.5 0 0 1 0 5M12 3.5a6.4 6.4 0 0 1 0 9"} />
      </svg>
      {muted ? "Sound off" : "Sound on"}
    </Button>
  );
}
