# frozen_string_literal: true

# Writes a Makefile that builds the extension with cargo, for source gems and git installs.

require "fileutils"
require "rbconfig"
require "shellwords"

ROOT = File.expand_path("../..", __dir__)
CRATES = %w[core bindings-ruby].freeze
CONFIG = RbConfig::CONFIG

unless system("cargo", "--version", out: File::NULL, err: File::NULL)
  abort "hookseal has no precompiled library for this install, and cargo is not on the PATH. " \
        "Install Rust 1.94 or later, a C compiler and libclang (Debian: libclang-dev), then try again."
end

# A workspace of only these crates: a gem has no others, and a git install need not fetch the others' dependencies.
# Cargo drops what is unused from the copied lock file, and keeps the versions of the rest.
workspace = File.expand_path("workspace")
FileUtils.rm_rf(workspace)
Dir["Cargo.lock", "{#{CRATES.join(",")}}/{Cargo.toml,**/*.rs,src/**/*.json}", base: ROOT].each do |path|
  FileUtils.mkdir_p(File.dirname(File.join(workspace, path)))
  FileUtils.cp(File.join(ROOT, path), File.join(workspace, path))
end
manifest = File.read(File.join(ROOT, "Cargo.toml"), encoding: Encoding::UTF_8)
File.write(File.join(workspace, "Cargo.toml"), manifest.gsub(/^((?:default-)?members) = \[.*?\]/m, "\\1 = #{CRATES}"))

library, link_arguments =
  case CONFIG["host_os"]
  when /darwin/ then ["libhookseal_ruby.dylib", "-- -C link-arg=-Wl,-undefined,dynamic_lookup"]
  when /mingw|mswin/ then ["hookseal_ruby.dll", ""]
  else ["libhookseal_ruby.so", ""]
  end

# One word, to make and then to the shell.
quote = ->(path) { path.shellescape.gsub("$", "$$") }
target = File.expand_path(ENV.fetch("CARGO_TARGET_DIR", "workspace/target"))
extension = "hookseal_ruby.#{CONFIG["DLEXT"]}"

clang_arguments = "#{ENV.fetch("BINDGEN_EXTRA_CLANG_ARGS", "")} -idirafter #{"#{__dir__}/fallback".shellescape}"

File.write("Makefile", <<~MAKEFILE)
  sitearchdir = #{CONFIG["sitearchdir"]}

  all: #{extension}

  #{extension}:
  \tRUBY=#{quote[RbConfig.ruby]} BINDGEN_EXTRA_CLANG_ARGS=#{quote[clang_arguments]} \\
  \t  cargo rustc --release --manifest-path workspace/bindings-ruby/Cargo.toml \\
  \t  --target-dir #{quote[target]} #{link_arguments}
  \tcp #{quote[File.join(target, "release", library)]} $@
  \trm -rf workspace

  install: #{extension}
  \tmkdir -p "$(DESTDIR)$(sitearchdir)/hookseal"
  \tcp #{extension} "$(DESTDIR)$(sitearchdir)/hookseal/"

  clean:
  \trm -f #{extension}
MAKEFILE
