import { formatFixed, formatGeneral } from '../../../base/numbers/printf';
import { ALL_FIELDS, type Definition, isInMask, NO_FIELDS } from '../schema/definition';
import { ANY_SLOP, type Clause, type QueryNode, type VectorClause } from './nodes';

const INDENT = '  ';
const RELATION_NUMBERS = { CONTAINS: 1, WITHIN: 2, DISJOINT: 3, INTERSECTS: 4 };
const OPENINGS = {
  intersection: 'INTERSECT ',
  phrase: 'EXACT ',
  union: 'UNION ',
  not: 'NOT',
  optional: 'OPTIONAL',
};

/** The text of FT.EXPLAIN. */
export function explain(node: QueryNode, definition: Definition, margin = ''): string {
  const { clause, children, weight } = node;
  const head = margin + fieldsOf(node, definition);
  if (clause.kind === 'term') {
    const weighting = weight === 1 ? '' : ` => {$weight: ${formatGeneral(weight)};}`;
    return `${head}${clause.text || '""'}${clause.isExpansion ? '(expanded)' : ''}${weighting}\n`;
  }
  const block = `{\n${children.map((child) => explain(child, definition, margin + INDENT)).join('')}${margin}}`;
  return `${head}${describe(clause, block, children.length > 0)}${attributesOf(node)}\n`;
}

function fieldsOf({ fields, clause }: QueryNode, definition: Definition): string {
  if (fields === NO_FIELDS) return '@NULL:';
  if (fields === ALL_FIELDS || clause.kind === 'range' || clause.kind === 'radius') return '';
  const names = definition.textFields
    .filter(({ textId }) => isInMask(textId, fields))
    .map(({ name }) => name);
  return `@${names.join('|')}:`;
}

function attributesOf({ weight, slop, isInOrder = false }: QueryNode): string {
  const shown = [
    weight !== 1 && `$weight: ${formatGeneral(weight)};`,
    slop !== ANY_SLOP && `$slop: ${slop};`,
    (slop !== ANY_SLOP || isInOrder) && `$inorder: ${isInOrder};`,
  ].filter(Boolean);
  return shown.length > 0 ? ` => { ${shown.join(' ')} }` : '';
}

function describe(clause: Exclude<Clause, { kind: 'term' }>, block: string, hasChildren: boolean): string {
  switch (clause.kind) {
    case 'affix': {
      const { text, isPrefix, isSuffix } = clause;
      if (isPrefix && isSuffix) return `INFIX{*${text}*}`;
      return isPrefix ? `PREFIX{${text}*}` : `SUFFIX{*${text}}`;
    }
    case 'pattern':
      return `WILDCARD{${clause.text}}`;
    case 'fuzzy':
      return `FUZZY{${clause.text}}`;
    case 'all':
      return '<WILDCARD>';
    case 'none':
      return '<empty>';
    case 'tag':
      return `TAG:@${clause.field.name} ${block}`;
    case 'missing':
      return `ISMISSING{${clause.field.name}}`;
    case 'range': {
      const { min, max, excludesMin, excludesMax } = clause.interval;
      const [above, below] = [excludesMin ? '<' : '<=', excludesMax ? '<' : '<='];
      return `NUMERIC {${formatFixed(min)} ${above} @${clause.field.name} ${below} ${formatFixed(max)}}`;
    }
    case 'radius': {
      const { longitude, latitude, radius, unit } = clause.circle;
      return `GEO ${clause.field.name}:{${formatFixed(longitude)},${formatFixed(latitude)} --> ${formatFixed(radius)} ${unit}}`;
    }
    case 'shape':
      return `GEOSHAPE{${RELATION_NUMBERS[clause.relation]} ${clause.text}}`;
    case 'nearest':
      return `VECTOR ${hasChildren ? `${block} => ` : ''}{K=${clause.count} nearest vectors to ${vectorOf(clause.vector)}}`;
    case 'near':
      return `VECTOR {Vectors that are within ${formatGeneral(clause.radius)} distance radius from ${vectorOf(clause.vector)}}`;
    case 'keys':
      return `IDS {${clause.keys.map((key) => `${key},`).join('')}}`;
    default:
      return OPENINGS[clause.kind] + block;
  }
}

function vectorOf({ parameter, field, tuning, distanceName }: VectorClause): string {
  return [
    `\`$${parameter}\` in vector index associated with field @${field.name}`,
    ...tuning.map(([name, value]) => `${name} = ${value}`),
    ...(distanceName === undefined ? [] : [`yields distance as \`${distanceName}\``]),
  ].join(', ');
}
