import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../components/icon";
import type { Point, Size } from "./layout";

/** A drawing that would have to be smaller than this to fit starts larger, and scrolls. */
const leastFittingScale = 0.7;
const scrollingScale = 0.9;
const zoomStep = 1.25;
const bounded = (scale: number) => Math.min(2, Math.max(0.05, scale));

interface CanvasProps {
  name: string;
  size: Size;
  /** Is scrolled into view whenever it moves. */
  focus?: Point;
  tools?: ComponentChildren;
  legend: ComponentChildren;
  children: ComponentChildren;
}

function drag(event: PointerEvent, view: HTMLElement): void {
  if (event.pointerType === "mouse" && event.buttons === 1) view.scrollBy(-event.movementX, -event.movementY);
}

/** A drawing that can be dragged, scrolled and zoomed. */
export function Canvas({ name, size, focus, tools, legend, children }: CanvasProps) {
  const view = useRef<HTMLDivElement>(null);
  const centre = useRef<Point>(null);
  const [scale, setScale] = useState(0);

  const fittingScale = () => {
    const { clientWidth, clientHeight } = view.current as HTMLElement;
    return Math.min(1, (clientWidth - 1) / size.width, (clientHeight - 1) / size.height);
  };
  const openingScale = () => {
    const across = Math.min(scrollingScale, ((view.current as HTMLElement).clientWidth - 12) / size.width);
    return [fittingScale(), across].find((each) => each >= leastFittingScale) ?? scrollingScale;
  };
  const zoomTo = (wanted: number) => {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = view.current as HTMLElement;
    centre.current = { x: (scrollLeft + clientWidth / 2) / scale, y: (scrollTop + clientHeight / 2) / scale };
    setScale(bounded(wanted));
  };
  const toggleFullScreen = async () => {
    await (document.fullscreenElement ? document.exitFullscreen() : view.current?.parentElement?.requestFullscreen());
    requestAnimationFrame(() => zoomTo(openingScale()));
  };
  const zoomByWheel = (event: WheelEvent) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(scale * (event.deltaY < 0 ? 1.1 : 1 / 1.1));
  };

  useLayoutEffect(() => {
    centre.current = focus ?? null;
  }, [focus?.x, focus?.y]);
  useLayoutEffect(() => {
    const element = view.current as HTMLElement;
    if (scale === 0) return setScale(openingScale());
    if (!centre.current) return;
    const { x, y } = centre.current;
    element.scrollTo(x * scale - element.clientWidth / 2, y * scale - element.clientHeight / 2);
    centre.current = null;
  });

  return (
    <div class="canvas">
      {tools && <header>{tools}</header>}
      <div
        class="view"
        ref={view}
        style={{ "--drawn-height": `${size.height + 2}px` }}
        onWheel={zoomByWheel}
        onPointerMove={(event) => drag(event, event.currentTarget)}
      >
        <svg
          aria-label={name}
          width={size.width * (scale || 1)}
          height={size.height * (scale || 1)}
          viewBox={`0 0 ${size.width} ${size.height}`}
        >
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 .5 8 4 0 7.5z" fill="context-stroke" />
          </marker>
          {children}
        </svg>
      </div>
      <footer>
        <div class="legend">{legend}</div>
        <button type="button" class="plain" aria-label="Zoom out" onClick={() => zoomTo(scale / zoomStep)}>
          <Icon name="minus" />
        </button>
        <button type="button" class="plain" aria-label="Zoom in" onClick={() => zoomTo(scale * zoomStep)}>
          <Icon name="plus" />
        </button>
        <button type="button" class="plain" aria-label="Fit to view" onClick={() => zoomTo(fittingScale())}>
          <Icon name="fit" />
        </button>
        <button type="button" class="plain" aria-label="Full screen" onClick={toggleFullScreen}>
          <Icon name="expand" />
        </button>
      </footer>
    </div>
  );
}
