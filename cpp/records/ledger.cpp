#include "records/ledger.hpp"

#include <algorithm>
#include <charconv>

#include "procgen/ids.hpp"

namespace wk {

namespace {

constexpr size_t kFrameBytes = 24;

// A row that was edited may have the right checksum, and yet fall apart.
bool has_whole_parts(Bytes bytes) try {
  const Record record = Record::parse(bytes);
  if (record.kind != Record::kText) record.for_each_part([](uint64_t, Bytes) {});
  return true;
} catch (const BadData&) {
  return false;
}

}  // namespace

std::string Row::frame(EntityId id, uint64_t home, uint64_t origin, Bytes record) {
  std::string framed(kFrameBytes, '\0');
  framed += text_of(record);
  auto* bytes = reinterpret_cast<uint8_t*>(framed.data());
  store(bytes + 8, home);
  store(bytes + 16, origin);
  store(bytes, hash_bytes(id, bytes_of(framed).subspan(8)));
  return framed;
}

bool Row::is_sound(EntityId id, Bytes framed) {
  return id != 0 && framed.size() > kFrameBytes + 1 &&
         load<uint64_t>(framed.data()) == hash_bytes(id, framed.subspan(8));
}

Numbering::Numbering(const Schema& schema, std::vector<uint32_t> layouts)
    : layout_of(std::move(layouts)) {
  if (layout_of.size() != schema.size()) throw std::invalid_argument("a layout has no number");
  for (uint32_t component = 0; component < layout_of.size(); ++component)
    components_.set(layout_of[component], component);
}

void Ledger::put(Row row) { change(std::move(row)); }

void Ledger::erase(EntityId id) { change({id, {}}); }

void Ledger::bury(EntityId id, uint64_t origin, Bytes key) {
  Writer record;
  Record::begin(record, Record::kGone, key);
  change({id, Row::frame(id, origin, origin, record.bytes())});
}

void Ledger::change(Row row) {
  const auto [at, is_new] = entries_.try_emplace(row.id);
  Entry& entry = at->second;
  if (has_store_ && (is_new || entry.cut)) uncut_.push_back(row.id);
  index(entry.row, false);
  entry = {std::move(row), 0};
  index(entry.row, true);
  if (!has_store_ && entry.row.framed.empty()) entries_.erase(at);
}

void Ledger::index(const Row& row, bool listed) {
  if (row.framed.empty()) return;
  for (uint64_t home : {row.home(), row.origin() == row.home() ? 0 : row.origin()}) {
    if (home == 0) continue;
    auto& ids = by_home_[home];
    listed ? void(ids.insert(row.id)) : void(ids.erase(row.id));
    if (ids.empty()) by_home_.erase(home);
  }
}

Rows Ledger::read(uint64_t home, Stored stored) const {
  Rows rows;
  for (const auto& [id, framed] : stored) {
    if (entries_.contains(id)) continue;
    if (Row::is_sound(id, framed) && has_whole_parts(framed.subspan(kFrameBytes))) {
      rows.sound.push_back({id, std::string(text_of(framed))});
    } else {
      rows.damaged.push_back(id);
    }
  }
  if (const auto found = by_home_.find(home); found != by_home_.end())
    for (EntityId id : found->second) rows.sound.push_back(entries_.at(id).row);
  std::ranges::sort(rows.sound, {}, &Row::id);
  return rows;
}

const std::string* Ledger::find(EntityId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second.row.framed;
}

std::pair<std::string, std::string> Ledger::cut() {
  std::string blob, index = "[";
  ++last_cut_;
  for (EntityId id : uncut_) {
    Entry& entry = entries_.at(id);
    entry.cut = last_cut_;
    const Row& row = entry.row;
    const bool erased = row.framed.empty();
    char line[128], *end = line;
    char separator = '[';
    for (uint64_t number : {id, erased ? 0 : row.home(), erased ? 0 : row.origin(),
                            uint64_t(blob.size()), uint64_t(row.framed.size())}) {
      *end++ = std::exchange(separator, ',');
      end = std::to_chars(end, end + 21, int64_t(number)).ptr;
    }
    if (index.size() > 1) index += ',';
    index.append(line, end) += ']';
    blob += row.framed;
  }
  unanswered_.emplace_back(last_cut_, std::exchange(uncut_, {}));
  return {std::move(blob), std::move(index += ']')};
}

void Ledger::committed() {
  if (unanswered_.empty()) return;
  for (EntityId id : unanswered_.front().second)
    if (const auto at = entries_.find(id);
        at != entries_.end() && at->second.cut == unanswered_.front().first) {
      index(at->second.row, false);
      entries_.erase(at);
    }
  unanswered_.pop_front();
}

void Ledger::failed() {
  if (unanswered_.empty()) return;
  for (EntityId id : unanswered_.front().second)
    if (const auto at = entries_.find(id);
        at != entries_.end() && at->second.cut == unanswered_.front().first) {
      at->second.cut = 0;
      uncut_.push_back(id);
    }
  unanswered_.pop_front();
}

void Ledger::clear() { *this = Ledger(has_store_); }

}  // namespace wk
