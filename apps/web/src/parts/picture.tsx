import { ImageOff } from "lucide-react";
import { type ReactNode, useState } from "react";

const TYPES = /^image\/(png|jpeg|gif|webp|avif|bmp|x-icon|svg\+xml)$/;

/** A recorded image. As a `data:` address in an `img`, an SVG runs no script, loads nothing and has no origin of ours. */
export function Picture({ type, base64, label }: { type: string; base64: string; label: string }): ReactNode {
  const [broken, setBroken] = useState<string>();
  if (!TYPES.test(type) || broken === base64) {
    return (
      <p className="line muted">
        <ImageOff /> An image that cannot be shown
      </p>
    );
  }
  return (
    <img className="picture" alt={label} src={`data:${type};base64,${base64}`} onError={() => setBroken(base64)} />
  );
}
