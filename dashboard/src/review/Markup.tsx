import { Undo2 } from "lucide-react";
import { type PointerEvent, useEffect, useRef, useState } from "react";
import { Button } from "../ui/Button";
import { Dialog, useDialog } from "../ui/Dialog";
import { Field, Form, Segments } from "../ui/Form";
import { asJpeg } from "./pictures";

const TOOLS = { pen: "Pen", box: "Box", arrow: "Arrow" };

type Point = [x: number, y: number];

interface Mark {
  tool: keyof typeof TOOLS;
  points: Point[];
}

export interface Screenshot {
  /** A data URL. */
  image: string;
  note?: string;
}

function outline({ tool, points }: Mark, thickness: number): Point[] {
  const [x0, y0] = points[0] ?? [0, 0];
  const [x, y] = points.at(-1) ?? [0, 0];
  if (tool === "pen") return [[x0, y0], ...points];
  if (tool === "box")
    return [
      [x0, y0],
      [x, y0],
      [x, y],
      [x0, y],
      [x0, y0],
    ];
  const barb = (turn: number): Point => {
    const angle = Math.atan2(y0 - y, x0 - x) + turn;
    return [x + 5 * thickness * Math.cos(angle), y + 5 * thickness * Math.sin(angle)];
  };
  return [[x0, y0], [x, y], barb(0.5), [x, y], barb(-0.5)];
}

/** Red on white shows on any page. */
function draw(canvas: HTMLCanvasElement, picture: HTMLCanvasElement, marks: Mark[]) {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const thickness = Math.max(3, Math.max(canvas.width, canvas.height) / 220);
  pen.drawImage(picture, 0, 0);
  for (const mark of marks) {
    pen.beginPath();
    for (const point of outline(mark, thickness)) pen.lineTo(...point);
    Object.assign(pen, {
      lineCap: "round",
      lineJoin: "round",
      strokeStyle: "#fff",
      lineWidth: thickness * 1.7,
    }).stroke();
    Object.assign(pen, { strokeStyle: "#f01d2e", lineWidth: thickness }).stroke();
  }
}

export function Markup({
  picture,
  onDone,
}: {
  picture: HTMLCanvasElement;
  onDone(screenshot: Screenshot): void;
}) {
  const show = useDialog();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [tool, setTool] = useState<Mark["tool"]>("pen");
  const [marks, setMarks] = useState<Mark[]>([]);
  useEffect(() => {
    if (canvas.current) draw(canvas.current, picture, marks);
  }, [picture, marks]);

  function place({ currentTarget, clientX, clientY }: PointerEvent): Point {
    const box = currentTarget.getBoundingClientRect();
    return [
      ((clientX - box.left) * picture.width) / box.width,
      ((clientY - box.top) * picture.height) / box.height,
    ];
  }
  function begin(event: PointerEvent) {
    if (!event.isPrimary) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setMarks([...marks, { tool, points: [place(event)] }]);
  }
  function extend(event: PointerEvent) {
    if (!event.currentTarget.hasPointerCapture(event.pointerId) || !event.isPrimary) return;
    const point = place(event);
    setMarks((all) =>
      all.map((mark, at) =>
        at === all.length - 1 ? { ...mark, points: [...mark.points, point] } : mark,
      ),
    );
  }
  return (
    <Dialog title="Mark it up" className="wide markup" quiet>
      <div className="spread">
        <Segments label="Tool" options={TOOLS} value={tool} onChange={setTool} />
        <Button
          icon={Undo2}
          disabled={marks.length === 0}
          onClick={() => setMarks(marks.slice(0, -1))}
        >
          Undo
        </Button>
      </div>
      <canvas
        ref={canvas}
        width={picture.width}
        height={picture.height}
        role="img"
        aria-label="The screenshot. Drag to draw on it."
        onPointerDown={begin}
        onPointerMove={extend}
      />
      <Form
        className="row bottom"
        onValues={(values) => {
          onDone({ image: asJpeg(canvas.current ?? picture), note: values.text("note") });
          show(null);
        }}
      >
        <Field
          label="Note"
          name="note"
          maxLength={1000}
          placeholder="What is wrong here?"
          autoCapitalize="sentences"
          spellCheck
        />
        <Button type="submit" tone="primary">
          Attach
        </Button>
      </Form>
    </Dialog>
  );
}
