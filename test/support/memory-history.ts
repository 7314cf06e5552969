import {
  type Cell,
  type Folded,
  type History,
  type OpId,
  type Point,
  type Position,
  type PositionId,
  present,
  type Reading,
  type Trees,
} from "@respool/model";

/** A history held in memory. */
export class MemoryHistory implements History {
  readonly trees: Trees;
  readonly #folded = new Map<OpId, Folded>();
  readonly #positions = new Map<PositionId, Position>();
  readonly #cells: Cell[] = [];

  constructor(trees: Trees) {
    this.trees = trees;
  }

  add(folded: Folded): void {
    this.#folded.set(folded.point.id, folded);
  }

  findPoint(id: OpId): Point | undefined {
    return this.#folded.get(id)?.point;
  }

  point(id: OpId): Point {
    return present(this.findPoint(id), id);
  }

  reading(id: OpId): Reading {
    return present(this.#folded.get(id), id).reading;
  }

  findPosition(id: PositionId): Position | undefined {
    return this.#positions.get(id);
  }

  position(id: PositionId): Position {
    return present(this.findPosition(id), id);
  }

  addPosition(position: Position): void {
    this.#positions.set(position.id, position);
  }

  cell(id: number): Cell {
    return present(this.#cells[id], "a cell");
  }

  addCell(cell: Cell): number {
    return this.#cells.push(cell) - 1;
  }
}
