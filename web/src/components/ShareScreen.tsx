import { useEffect, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { Dialog } from "@/components/ui/dialog";
import type { RoomStatus } from "@/lib/contract";
import type { Share } from "@/lib/useShare";

interface Props {
  pod: string;
  room: RoomStatus | null;
  share: Share;
}

export function ShareDialog({ pod, room, share }: Props) {
  const [open, setOpen] = useState(false);
  const obstacle = obstacleTo(pod, room);
  const start = () => {
    share.start();
    setOpen(false);
  };
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={
        <Button id="share" variant="outline">
          {share.phase === "off" ? "Share my screen" : "Share something else"}
        </Button>
      }
      title="Share with Podmate"
      description="It tells you when the file you have open, or what you are reading about, overlaps a teammate's work."
    >
      {obstacle ? (
        <>
          <p>{obstacle}</p>
          <p className="mt-3">You can share from a checkout that has joined instead:</p>
          <Command>podmate screen</Command>
          <p className="text-muted-foreground">It reads the screen on your machine, and sends no picture.</p>
        </>
      ) : (
        <>
          <p>To keep the pictures on your machine, run this in a checkout that has joined:</p>
          <Command>podmate screen</Command>
          <p className="mb-1.5">Sharing from this page sends pictures of all that you choose, mail included.</p>
          <ul className="mb-4 list-disc space-y-1.5 pl-5">
            <li>
              <b className="font-semibold">
                Whoever runs this pod's server and its LiveKit can see them, and so can Google if the server uses
                Gemini.
              </b>{" "}
              The server deletes each within minutes.
            </li>
            <li>
              <b className="font-semibold">Teammates cannot watch.</b> They see the name of the file and function that
              you have open, and a page's title and domain only if it matches their work. The pod's history keeps both.
            </li>
            <li>Nothing is kept of mail, chat, banking and secret files that Podmate recognises. No sound is sent.</li>
            <li>Choose a screen or a window. A single tab has no address bar, which Podmate knows a site by.</li>
          </ul>
          <Button onClick={start}>Send pictures to the server</Button>
        </>
      )}
    </Dialog>
  );
}

function obstacleTo(pod: string, room: RoomStatus | null): string | null {
  if (room === null) return "The server has not said yet whether it has a room to share in.";
  if (!room.room) return room.problem ?? "This server has no LiveKit room, which sharing from a browser needs.";
  if (!room.bridge) return `No one is reading this pod's room: run “podmate room ${pod}” on the server.`;
  if (!isSecureContext) return "Browsers share a screen only with a page that is served over HTTPS.";
  if (!navigator.mediaDevices?.getDisplayMedia) return "This browser cannot share a screen. Most phones cannot.";
  return null;
}

/** Stays in view, at any width and however far the page is scrolled. */
export function SharingSign({ room, share }: Omit<Props, "pod">) {
  const stop = useRef<HTMLButtonElement>(null);
  const capturing = share.phase !== "off";
  useEffect(() => {
    if (capturing) stop.current?.focus();
  }, [capturing]);
  if (!capturing && !share.problem) return null;
  const close = () => {
    share.stop();
    document.getElementById("share")?.focus();
  };
  const look = "sticky top-0 z-10 flex flex-wrap items-center justify-center gap-3 px-3 py-2";
  if (!capturing) {
    return (
      <div role="alert" className={`${look} bg-amber-100 text-amber-900`}>
        {share.problem}
        <Button variant="outline" onClick={close}>
          Close
        </Button>
      </div>
    );
  }
  return (
    <div role="status" aria-label="Sharing" className={`${look} bg-red-700 text-white`}>
      <span className="size-3 shrink-0 rounded-full bg-white motion-safe:animate-pulse" />
      <p>
        <b className="font-semibold">
          {share.phase === "on" ? "You are sharing" : "Starting to share"} {share.what} with Podmate.
        </b>{" "}
        {room?.bridge ? "Teammates cannot watch it." : "Podmate has left the room, and reads it again when it is back."}
      </p>
      <Button ref={stop} variant="outline" className="text-foreground outline-white" onClick={close}>
        Stop sharing
      </Button>
    </div>
  );
}
